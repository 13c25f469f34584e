package tensorfile_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/gopinn/gopinn/internal/enginetest"
	"github.com/gopinn/gopinn/internal/tensorfile"
	"github.com/gopinn/gopinn/torch"
)

// The file is written out by the format's own description: a length, a header, and little-endian numbers.
func TestAFileReadsAsWritten(t *testing.T) {
	const header = `{"__metadata__":{"a":"b"},"w":{"dtype":"F32","shape":[2,1],"data_offsets":[0,8]}}`
	byHand := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header+"\x00\x00\xc0\x3f\x00\x00\x00\xc0"...)
	written, err := tensorfile.Write(map[string]torch.Tensor{"w": torch.FromSlice(torch.Options{}, []float64{1.5, -2}).Reshape(2, 1)}, nil, map[string]string{"a": "b"})
	enginetest.Must(t, err)
	for _, content := range [][]byte{byHand, written} {
		file, err := tensorfile.Read(content)
		enginetest.Must(t, err)
		if got := fmt.Sprint(file.Floats("w")); got != "[1.5 -2] [2 1] <nil>" || file.Texts["a"] != "b" {
			t.Errorf("got %s, %v", got, file.Texts)
		}
		if _, err := tensorfile.Read(content[:len(content)-1]); err == nil {
			t.Error("a file that is cut short opens")
		}
	}
}
