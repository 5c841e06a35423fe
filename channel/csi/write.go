package csi

import (
	"fmt"
	"io"
	"strconv"
)

// Writer writes a CSI file a row at a time. Each line goes out in one Write, so a
// file that is cut off between rows still opens.
type Writer struct {
	w     io.Writer
	width int
	line  []byte
}

// NewWriter writes the header for the given subcarriers, which must rise.
func NewWriter(w io.Writer, subcarriers []int) (*Writer, error) {
	if err := checkSubcarriers(subcarriers); err != nil {
		return nil, err
	}
	line := []byte(timeColumn)
	for _, k := range subcarriers {
		line = fmt.Appendf(line, ",re_%d,im_%d", k, k)
	}
	if _, err := w.Write(append(line, '\n')); err != nil {
		return nil, err
	}
	return &Writer{w: w, width: len(subcarriers)}, nil
}

// Write adds the response h, measured at the given time in seconds. Times are kept
// to the nanosecond, and h exactly.
func (w *Writer) Write(seconds float64, h []complex64) error {
	if len(h) != w.width {
		return fmt.Errorf("a row of %d values does not fit %d subcarriers", len(h), w.width)
	}
	line := strconv.AppendFloat(w.line[:0], seconds, 'f', 9, 64)
	for _, z := range h {
		line = strconv.AppendFloat(append(line, ','), float64(real(z)), 'g', -1, 32)
		line = strconv.AppendFloat(append(line, ','), float64(imag(z)), 'g', -1, 32)
	}
	w.line = append(line, '\n')
	_, err := w.w.Write(w.line)
	return err
}

// Write writes the whole set, with its values rounded to single precision.
func (s *Set) Write(w io.Writer) error {
	out, err := NewWriter(w, s.Subcarriers)
	if err != nil {
		return err
	}
	var h []complex64
	for i, row := range s.Rows {
		h = h[:0]
		for _, z := range row {
			h = append(h, complex64(z))
		}
		if err := out.Write(s.Times[i], h); err != nil {
			return err
		}
	}
	return nil
}
