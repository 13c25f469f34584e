package report

import (
	"encoding/binary"

	"github.com/nlpodyssey/safetensors"

	"github.com/gopinn/gopinn/torch"
)

// Safetensors returns float32 or float64 tensors as the content of a .safetensors file. A
// scalar is written as a vector of one.
func Safetensors(tensors map[string]torch.Tensor) (content []byte, err error) {
	err = torch.Try(func() error {
		views := map[string]safetensors.TensorView{}
		for name, t := range tensors {
			var shape []uint64
			for _, length := range t.Shape() {
				shape = append(shape, uint64(length))
			}
			if shape == nil {
				shape = []uint64{1}
			}
			dtype, values := safetensors.F64, any(t.Values())
			if t.Options().DType == torch.Float32 {
				var singles []float32
				for _, x := range t.Values() {
					singles = append(singles, float32(x))
				}
				dtype, values = safetensors.F32, singles
			}
			data, err := binary.Append(nil, binary.LittleEndian, values)
			if err == nil {
				views[name], err = safetensors.NewTensorView(dtype, shape, data)
			}
			if err != nil {
				return err
			}
		}
		content, err = safetensors.Serialize(views, map[string]string{"format": "pt"})
		return err
	})
	return content, err
}
