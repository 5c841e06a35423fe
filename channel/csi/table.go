package csi

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const timeColumn = "time_s"

var (
	valueColumn = regexp.MustCompile(`^(re|im)[_ ]([-+]?\d+)$`)
	// What could be 1234 with its thousands marked, as well as 1.234.
	grouped = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}[,.]\d{3}$`)
)

// table is what a file's header says about the lines below it.
type table struct {
	separator   rune
	names       []string
	subcarriers []int
	time        int      // column, or -1
	parts       [][2]int // columns of each subcarrier's real and imaginary part
	needed      int      // cells up to the last of those columns

	cells   []string
	numbers numberStyle
}

// parseHeader returns nil and no error for a line that is not a header.
func parseHeader(line string) (*table, error) {
	for _, separator := range ",;\t| " {
		t := &table{separator: separator, time: -1}
		cells, err := t.split(line)
		if err != nil {
			continue
		}
		found := 0
		for _, cell := range cells {
			name := columnName(cell)
			if t.names = append(t.names, name); valueColumn.MatchString(name) {
				found++
			}
		}
		if found >= 2 {
			return t, t.findColumns()
		}
	}
	return nil, nil
}

func columnName(cell string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(cell), "−", "-"))
}

func (t *table) findColumns() error {
	columns := [2]map[int]int{{}, {}}
	for column, name := range t.names {
		match := valueColumn.FindStringSubmatch(name)
		if match == nil {
			if strings.NewReplacer(" (s)", "_s", " ", "_", "-", "_").Replace(name) != timeColumn {
				continue
			}
			if t.time >= 0 {
				return errors.New("column time_s appears twice")
			}
			t.time, t.needed = column, column+1
			continue
		}
		k, err := strconv.Atoi(match[2])
		if err != nil {
			return fmt.Errorf("column %.40s is beyond the limit of ±%d", name, MaxIndex)
		}
		part := columns[0]
		if match[1] == "im" {
			part = columns[1]
		}
		if _, twice := part[k]; twice {
			return fmt.Errorf("column %s appears twice", name)
		}
		part[k], t.needed = column, column+1
	}
	for i, missing := range []string{"im", "re"} {
		for _, k := range slices.Sorted(maps.Keys(columns[i])) {
			if _, ok := columns[1-i][k]; !ok {
				return fmt.Errorf("column %s_%d is missing", missing, k)
			}
		}
	}
	if i := slices.IndexFunc(t.names, func(name string) bool { return strings.HasPrefix(name, "time") }); t.time < 0 && i >= 0 {
		return fmt.Errorf("the unit of column %.40q is not known: give times in seconds, under the name time_s", t.names[i])
	}
	t.subcarriers = slices.Sorted(maps.Keys(columns[0]))
	for _, k := range t.subcarriers {
		t.parts = append(t.parts, [2]int{columns[0][k], columns[1][k]})
	}
	return checkSubcarriers(t.subcarriers)
}

// split returns the cells of a line. They last until the next call.
func (t *table) split(line string) ([]string, error) {
	switch {
	case strings.Contains(line, `"`):
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = t.separator, true, t.separator != '\t'
		return r.Read()
	case t.separator == ' ':
		return strings.Fields(line), nil
	}
	t.cells = slices.AppendSeq(t.cells[:0], strings.SplitSeq(line, string(t.separator)))
	return t.cells, nil
}

// addRow appends a line's row to set. Empty lines, comments and repeats of the
// header add nothing.
func (t *table) addRow(set *Set, line string) error {
	if strings.Trim(line, " \t\"\x1a"+string(t.separator)) == "" || strings.HasPrefix(line, "# ") {
		return nil
	}
	cells, err := t.split(line)
	if err != nil {
		return err
	}
	if slices.EqualFunc(cells, t.names, func(cell, name string) bool { return columnName(cell) == name }) {
		return nil
	}
	for len(cells) > len(t.names) && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) < t.needed || len(cells) > len(t.names) {
		return fmt.Errorf("%d cells under a header of %d columns", len(cells), len(t.names))
	}
	if (len(set.Rows)+1)*max(len(t.parts), 16) > MaxValues {
		return fmt.Errorf("more than %d rows, the limit for %d subcarriers", len(set.Rows), len(t.parts))
	}
	cell := func(column int) float64 {
		v, cellErr := t.numbers.parse(cells[column])
		if cellErr != nil && err == nil {
			err = fmt.Errorf("column %s: %w", t.names[column], cellErr)
		}
		return v
	}
	var seconds float64
	if t.time >= 0 {
		seconds = cell(t.time)
	}
	row := make([]complex128, len(t.parts))
	for i, part := range t.parts {
		row[i] = complex(cell(part[0]), cell(part[1]))
	}
	set.Times, set.Rows = append(set.Times, seconds), append(set.Rows, row)
	return err
}

// mark is what the numbers so far say about a point or a comma.
type mark struct {
	example string // a number that has it
	decimal bool   // in some number it cannot mark thousands
}

func (m *mark) note(cell, symbol string) {
	if !m.decimal && strings.Contains(cell, symbol) {
		m.example = strings.TrimSpace(cell)
		m.decimal = !grouped.MatchString(m.example)
	}
}

// numberStyle parses numbers, taking a point or a comma as the decimal mark, and
// remembers enough to tell at the end whether that was safe.
type numberStyle struct {
	point, comma mark
	untidy       bool // some cell was more than a plain number
}

func (n *numberStyle) parse(cell string) (float64, error) {
	n.point.note(cell, ".")
	if !n.untidy {
		if v, err := strconv.ParseFloat(cell, 64); err == nil && math.Abs(v) <= maxMagnitude {
			return v, nil
		}
		n.untidy = true
	}
	n.comma.note(cell, ",")
	cell = strings.TrimSpace(cell)
	v, err := strconv.ParseFloat(strings.Replace(strings.ReplaceAll(cell, "−", "-"), ",", ".", 1), 64)
	switch {
	case cell == "":
		return 0, errors.New("the cell is empty")
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("%.40q is not a plain number", cell)
	case !(math.Abs(v) <= maxMagnitude):
		return 0, fmt.Errorf("%.40q is not a finite number within ±%g", cell, maxMagnitude)
	}
	return v, nil
}

func (n *numberStyle) check() error {
	for _, m := range []mark{n.comma, n.point} {
		if n.comma.example != "" && m.example != "" && !m.decimal {
			return fmt.Errorf("the mark in %q could separate decimals or thousands: save the file with decimal points and no thousands separator", m.example)
		}
	}
	return nil
}
