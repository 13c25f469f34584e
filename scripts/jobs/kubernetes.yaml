# Shares one sweep among the pods of an Indexed Job. Set the image to your build of Dockerfile.cuda,
# and make a ReadWriteMany claim named gopinn-results.
apiVersion: batch/v1
kind: Job
metadata:
  name: gopinn-forward
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 3
  # Status 2 is a fault in the command line, which another try will not mend.
  podFailurePolicy:
    rules:
      - action: FailJob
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
          command: [forward, -seeds, "5", -device, cuda, -out, /results]
          env:
            # Keep this equal to completions: Kubernetes tells a pod its index, but not the count.
            - {name: JOB_COMPLETIONS, value: "8"}
          resources:
            limits: {nvidia.com/gpu: 1, memory: 8Gi}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: gopinn-results}
