package fit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/dot11a/dot11a/analysis/learn"
	"github.com/dot11a/dot11a/channel/csi"
	"github.com/dot11a/dot11a/internal/cmat"
	"github.com/dot11a/dot11a/internal/textfile"
)

const (
	classifierFormat   = "dot11a classifier"
	classifierVersion  = 1
	maxClassifierBytes = 256 << 20
)

// Classifier tells from one row which of several channels it came through.
type Classifier struct {
	Labels      []string   `json:"labels"`
	Subcarriers []int      `json:"subcarriers"`
	Scales      []float64  `json:"scales"` // of each feature; 0 leaves it out
	SVM         *learn.SVM `json:"svm"`
}

// Classify returns, for each row, its place in Labels, or learn.Unlabelled for a
// row of zeros. The set must have the classifier's subcarriers, and may have more.
func (c *Classifier) Classify(s *csi.Set) ([]int, error) {
	f, err := featuresOn(s, c.Subcarriers)
	if err != nil {
		return nil, err
	}
	if _, cols := f.Dims(); cols != len(c.Scales) {
		return nil, fmt.Errorf("the classifier has %d scales for %d features", len(c.Scales), cols)
	}
	labels, err := c.SVM.Predict(scaled(f.Dense, c.Scales))
	return withoutEmptyRows(labels, s), err
}

func withoutEmptyRows(labels []int, s *csi.Set) []int {
	for i := range labels {
		if cmat.Energy(s.Rows[i]) == 0 {
			labels[i] = learn.Unlabelled
		}
	}
	return labels
}

// featuresOn describes the rows by some of their subcarriers.
func featuresOn(s *csi.Set, subcarriers []int) (features, error) {
	if err := s.Validate(); err != nil {
		return features{}, err
	}
	if slices.Equal(s.Subcarriers, subcarriers) {
		return newFeatures(s)
	}
	places := make([]int, len(subcarriers))
	for j, k := range subcarriers {
		if places[j] = slices.Index(s.Subcarriers, k); places[j] < 0 {
			return features{}, fmt.Errorf("the rows lack subcarrier %d, which the classifier was trained on", k)
		}
	}
	part := &csi.Set{Subcarriers: subcarriers}
	for _, row := range s.Rows {
		picked := make([]complex128, len(places))
		for j, at := range places {
			picked[j] = row[at]
		}
		part.Rows = append(part.Rows, picked)
	}
	return newFeatures(part)
}

type classifierFile struct {
	Format  string  `json:"format"`
	Version float64 `json:"version"`
	Classifier
}

// Write writes the classifier as JSON.
func (c *Classifier) Write(w io.Writer) error {
	return json.NewEncoder(w).Encode(classifierFile{classifierFormat, classifierVersion, *c})
}

// ReadClassifier reads what Write wrote, in this release or an earlier one.
func ReadClassifier(r io.Reader) (*Classifier, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(r), maxClassifierBytes))
	if err != nil {
		return nil, err
	}
	var file classifierFile
	switch err := json.Unmarshal(data, &file); {
	case len(data) == maxClassifierBytes:
		return nil, fmt.Errorf("a classifier file is under %d MB", maxClassifierBytes>>20)
	case file.Format == classifierFormat && file.Version != classifierVersion && (err == nil || file.Version != 0):
		return nil, fmt.Errorf("the classifier has version %g, and this release reads version %d", file.Version, classifierVersion)
	case err != nil:
		return nil, fmt.Errorf("not a classifier file: %w", textfile.ExplainJSON(data, err))
	case file.Format != classifierFormat || file.SVM == nil:
		return nil, errors.New("not a classifier file")
	}
	c := &file.Classifier
	if err := c.SVM.Validate(); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.Scales, func(s float64) bool { return s > 0 }) || slices.Min(c.Scales) < 0 {
		return nil, errors.New("the classifier is damaged: no scale may be negative, and one must be positive")
	}
	one := csi.Set{Subcarriers: c.Subcarriers, SpacingHz: 1, Times: []float64{0}, Rows: [][]complex128{make([]complex128, len(c.Subcarriers))}}
	if len(c.Labels) != c.SVM.Classes {
		return nil, fmt.Errorf("the classifier has %d labels for %d classes", len(c.Labels), c.SVM.Classes)
	}
	if _, err := c.Classify(&one); err != nil {
		return nil, fmt.Errorf("the classifier is damaged: %w", err)
	}
	return c, nil
}

// pick returns the given rows of x.
func pick(x *mat.Dense, rows []int) *mat.Dense {
	out := mat.NewDense(len(rows), x.RawMatrix().Cols, nil)
	for i, from := range rows {
		out.SetRow(i, x.RawRowView(from))
	}
	return out
}
