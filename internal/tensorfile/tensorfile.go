// Package tensorfile writes and reads tensors in the safetensors format.
package tensorfile

import (
	"encoding/binary"
	"fmt"
	"maps"

	"github.com/nlpodyssey/safetensors"

	"github.com/gopinn/gopinn/torch"
)

// Write returns the content of a file of float tensors, raw bytes and texts. A scalar is a vector of one.
func Write(tensors map[string]torch.Tensor, raw map[string][]byte, texts map[string]string) (content []byte, err error) {
	err = torch.Try(func() (err error) {
		views := map[string]safetensors.TensorView{}
		for name, t := range tensors {
			if views[name], err = view(t); err != nil {
				return err
			}
		}
		for name, data := range raw {
			if views[name], err = safetensors.NewTensorView(safetensors.U8, []uint64{uint64(len(data))}, data); err != nil {
				return err
			}
		}
		metadata := map[string]string{"format": "pt"}
		maps.Copy(metadata, texts)
		content, err = safetensors.Serialize(views, metadata)
		return err
	})
	return content, err
}

func view(t torch.Tensor) (safetensors.TensorView, error) {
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
	if err != nil {
		return safetensors.TensorView{}, err
	}
	return safetensors.NewTensorView(dtype, shape, data)
}

// File is a file's content, checked to be whole.
type File struct {
	Texts   map[string]string
	tensors safetensors.SafeTensors
}

// Read returns the file with that content.
func Read(content []byte) (*File, error) {
	_, header, err := safetensors.ReadMetadata(content)
	if err != nil {
		return nil, err
	}
	tensors, err := safetensors.Deserialize(content)
	return &File{header.Metadata(), tensors}, err
}

// Names returns those of the tensors.
func (f *File) Names() []string { return f.tensors.Names() }

// Raw returns a tensor's bytes, or nil if there is no such tensor.
func (f *File) Raw(name string) []byte {
	view, _ := f.tensors.Tensor(name)
	return view.Data()
}

// Floats returns the values and the shape of a float32 or float64 tensor.
func (f *File) Floats(name string) (values []float64, shape []uint64, err error) {
	view, ok := f.tensors.Tensor(name)
	switch data := view.Data(); {
	case ok && view.DType() == safetensors.F64:
		values = make([]float64, len(data)/8)
		_, err = binary.Decode(data, binary.LittleEndian, values)
	case ok && view.DType() == safetensors.F32:
		singles := make([]float32, len(data)/4)
		_, err = binary.Decode(data, binary.LittleEndian, singles)
		for _, x := range singles {
			values = append(values, float64(x))
		}
	default:
		err = fmt.Errorf("it has no float tensor %q", name)
	}
	return values, view.Shape(), err
}
