package torch

import (
	"errors"
	"testing"
)

func TestADeviceThatCannotRunAnOperationIsNotUsed(t *testing.T) {
	if err := tryDevice(CPU); err != nil {
		t.Error(err)
	}
	if err := tryDevice(CUDA); (CheckCUDA() != nil) != errors.Is(err, ErrNoGPU) {
		t.Errorf("got %v, and CheckCUDA %v", err, CheckCUDA())
	}
}
