package plots

import (
	"image/color"
	"sync"

	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
)

// Okabe and Ito's colours, which people with any common colour blindness tell apart.
var distinct = []color.RGBA{
	{0, 114, 178, 255}, {230, 159, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {213, 94, 0, 255}, {0, 0, 0, 255}, {86, 180, 233, 255},
}

// ramp is a colour map as a table, since a conversion from CIELAB for each pixel would be most of a picture's cost.
type ramp [256]color.RGBA

// The first two go through colours of Smith and van der Walt's viridis and magma, with lightness rising evenly.
// The third is Moreland's, for values on both sides of 0.
var (
	viridis = sync.OnceValue(func() *ramp {
		return through(0x440154, 0x482878, 0x3e4989, 0x31688e, 0x26828e, 0x1f9e89, 0x35b779, 0x6ece58, 0xb5de2b, 0xfde725)
	})
	magma = sync.OnceValue(func() *ramp {
		return through(0x000004, 0x180f3d, 0x440f76, 0x721f81, 0x9e2f7f, 0xcd4071, 0xf1605d, 0xfd9668, 0xfeca8d, 0xfcfdbf)
	})
	diverging = sync.OnceValue(func() *ramp { return tabulate(moreland.SmoothBlueRed()) })
)

func through(codes ...uint32) *ramp {
	var controls []color.Color
	for _, code := range codes {
		controls = append(controls, color.RGBA{uint8(code >> 16), uint8(code >> 8), uint8(code), 255})
	}
	colours, err := moreland.NewLuminance(controls)
	if err != nil {
		panic(err) // their lightness rises
	}
	return tabulate(colours)
}

func tabulate(colours palette.ColorMap) *ramp {
	var r ramp
	colours.SetMin(0)
	colours.SetMax(1)
	for i := range r {
		colour, _ := colours.At((float64(i) + 0.5) / float64(len(r))) // it is in range
		r[i] = color.RGBAModel.Convert(colour).(color.RGBA)
	}
	return &r
}

// at takes a share from 0 to 1. Any other has the colour of the nearer end.
func (r *ramp) at(share float64) color.RGBA {
	switch {
	case share >= 1:
		return r[len(r)-1]
	case share > 0:
		return r[int(share*float64(len(r)))]
	}
	return r[0]
}

// onWhite returns a colour that covers only a share of the paper.
func onWhite(c color.RGBA, share float64) color.RGBA {
	mix := func(x uint8) uint8 { return uint8(255 - share*float64(255-x)) }
	return color.RGBA{mix(c.R), mix(c.G), mix(c.B), 255}
}

func translucent(c color.RGBA, alpha uint8) color.Color { return color.NRGBA{c.R, c.G, c.B, alpha} }
