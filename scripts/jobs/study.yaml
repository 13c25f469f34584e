# Solves one problem for several values of a definition, one in each pod of an Indexed Job. Set the image to your
# build of Dockerfile.cuda, and make a ReadWriteMany claim named gopinn-results. Patches need no GPU.
apiVersion: batch/v1
kind: Job
metadata:
  name: gopinn-study
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  # Status 2 is a fault in the file or in this pod's value, which another try will not mend.
  podFailurePolicy:
    rules:
      - action: FailIndex
        onExitCodes: {operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      # As process 1, a Go program that crashes cannot end by its signal, and exits with 2.
      shareProcessNamespace: true
      securityContext: {runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001}
      containers:
        - name: gopinn
          image: gopinn
          # Kubernetes fills in the index, and gopinn works out the formula.
          command: ["gopinn", "solve", "/opt/gopinn/examples/bracket.toml",
                    "--set", "radius=0.01*(1 + $(JOB_COMPLETION_INDEX))",
                    "--out", "/results/radius-$(JOB_COMPLETION_INDEX)", "--force", "--threads", "2"]
          resources:
            limits: {cpu: 2, memory: 4Gi}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: gopinn-results}
