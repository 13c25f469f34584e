package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"testing"

	"github.com/gopinn/gopinn/torch"
)

var endings = map[string]struct {
	command func() error
	status  int
}{
	"slip":   {func() error { return Usage(errors.New("no such flag")) }, 2},
	"no GPU": {func() error { return Usage(torch.ErrNoGPU) }, 1},
	"panic":  {func() error { panic("bug") }, 70},
	"panic in a worker": {func() error {
		go func() { panic("bug") }()
		select {}
	}, -1}, // by SIGABRT
}

func TestMain(m *testing.M) {
	if name := os.Getenv("END_WITH"); name != "" {
		Run("test", NewFlags("", nil), func(context.Context, *Flags) error { return endings[name].command() })
	}
	m.Run()
}

func TestOnlyASlipExitsWith2(t *testing.T) {
	for name, ending := range endings {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -c 0; exec "$0"`, os.Args[0])
		cmd.Env = append(os.Environ(), "END_WITH="+name)
		if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != ending.status {
			t.Errorf("%s: %v, want %d\n%.500s", name, cmd.ProcessState, ending.status, output)
		}
	}
}
