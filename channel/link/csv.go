package link

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// column is a field of a Point as text.
type column struct {
	name   string
	format func() string
	parse  func(string) error
}

// requiredColumns is the number of columns, from the first, that Read needs.
const requiredColumns = 13

// headerColumn holds the Header in the first row, as JSON with | for each comma,
// so that tools which cut lines at commas can read the file.
const headerColumn = "sweep"

func (p *Point) columns() []column {
	return []column{
		number("rate_mbps", &p.RateMbps), number("snr_db", &p.SNRdB),
		number("frames", &p.Frames), number("frame_errors", &p.FrameErrors), number("missed", &p.Missed),
		probability("per", &p.PER), probability("per_low", &p.PERLow), probability("per_high", &p.PERHigh),
		number("bits", &p.Bits), number("bit_errors", &p.BitErrors),
		probability("ber", &p.BER), probability("ber_low", &p.BERLow), probability("ber_high", &p.BERHigh),
		word("per_method", &p.PERMethod), word("ber_method", &p.BERMethod), number("undetected", &p.Undetected),
		{"failures", p.formatFailures, p.parseFailures}, {"bursts", p.formatBursts, p.parseBursts},
	}
}

func number[T int64 | float64](name string, x *T) column {
	return column{name, func() string { return fmt.Sprint(*x) }, func(s string) error {
		v, err := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
		if *x = T(v); err != nil || !(math.Abs(v) < 1e18) || float64(*x) != v {
			return errors.New("is not a plain number")
		}
		return nil
	}}
}

func probability(name string, x *float64) column {
	c := number(name, x)
	c.format = func() string { return strconv.FormatFloat(*x, 'g', 10, 64) }
	return c
}

func word(name string, x *string) column {
	return column{name, func() string { return *x }, func(s string) error {
		*x = strings.ToLower(s)
		if !slices.Contains([]string{"", ClopperPearson, NegativeBinomial, Bootstrap, Bound, NoBits}, *x) {
			return errors.New("is not a method")
		}
		return nil
	}}
}

func (p *Point) formatFailures() string { return strings.Trim(fmt.Sprint(p.Failures), "[]") }

func (p *Point) parseFailures(s string) error {
	for field := range strings.FieldsSeq(s) {
		var index int64
		if err := number("", &index).parse(field); err != nil {
			return err
		}
		p.Failures = append(p.Failures, index)
	}
	return nil
}

// formatBursts writes "3x10" for ten frames of three bit errors.
func (p *Point) formatBursts() string {
	var fields []string
	for _, size := range slices.Sorted(maps.Keys(p.Bursts)) {
		fields = append(fields, fmt.Sprintf("%dx%d", size, p.Bursts[size]))
	}
	return strings.Join(fields, " ")
}

func (p *Point) parseBursts(s string) error {
	for field := range strings.FieldsSeq(strings.ToLower(s)) {
		var size int
		var frames int64
		if _, err := fmt.Sscanf(field, "%dx%d", &size, &frames); err != nil {
			return errors.New("is not a list such as 3x10 5x1")
		}
		if p.Bursts == nil {
			p.Bursts = map[int]int64{}
		}
		p.Bursts[size] = frames
	}
	return nil
}

// Columns returns the names of a Point's columns in a CSV file.
func Columns() (names []string) {
	for _, c := range new(Point).columns() {
		names = append(names, c.name)
	}
	return names
}

// Record returns the point's cells, in the order of Columns.
func (p Point) Record() (cells []string) {
	for _, c := range p.columns() {
		cells = append(cells, c.format())
	}
	return cells
}

// WriteCSV writes a row for each point. A last column holds the Header, so the
// file is all that Merge and Resume need.
func (r *Result) WriteCSV(w io.Writer) error {
	data, err := json.Marshal(r.Header)
	if err != nil {
		return err
	}
	header := strings.NewReplacer("|", `\u007c`, ",", "|").Replace(string(data))
	rows := [][]string{append(Columns(), headerColumn)}
	for _, p := range r.Points {
		rows, header = append(rows, append(p.Record(), header)), ""
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (r *Result) decodeCSV(text string) error {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	skipped := 0
	for line := range strings.Lines(text) {
		if lower := strings.ToLower(line); strings.Contains(lower, "rate_mbps") && strings.Contains(lower, "snr_db") {
			rows := csv.NewReader(strings.NewReader(text))
			rows.FieldsPerRecord, rows.LazyQuotes = -1, true
			for _, separator := range ";\t|" {
				if strings.Count(line, string(separator)) > strings.Count(line, ",") {
					rows.Comma = separator
				}
			}
			return r.readRows(rows, skipped)
		}
		text, skipped = text[len(line):], skipped+1
	}
	return errors.New("not the result of a sweep: no line names the columns rate_mbps and snr_db")
}

func (r *Result) readRows(rows *csv.Reader, skipped int) error {
	names, err := rows.Read()
	if err != nil {
		return err
	}
	place := map[string]int{}
	for i, name := range names {
		name = strings.ToLower(strings.Trim(name, "# \t"))
		if _, twice := place[name]; twice && slices.Contains(Columns(), name) {
			return fmt.Errorf("two columns are named %s", name)
		}
		place[name] = i
	}
	for _, name := range Columns()[:requiredColumns] {
		if _, ok := place[name]; !ok {
			return fmt.Errorf("the column %s is missing", name)
		}
	}
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) && len(r.Points) == 0 {
			return errors.New("the file has a header and no rows")
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		err = r.addRow(func(name string) string {
			if i, ok := place[name]; ok && i < len(cells) {
				return strings.TrimSpace(cells[i])
			}
			return ""
		})
		if line, _ := rows.FieldPos(0); err != nil {
			return fmt.Errorf("line %d: %w", skipped+line, err)
		}
	}
}

func (r *Result) addRow(cell func(name string) string) error {
	var p Point
	for i, c := range p.columns() {
		if text := cell(c.name); text != "" || i < requiredColumns {
			if err := c.parse(text); err != nil {
				return fmt.Errorf("%s: %.40q %w", c.name, text, err)
			}
		}
	}
	// A spreadsheet may have rounded the rates, but not the counts.
	per := float64(p.FrameErrors) / float64(max(p.Frames, 1))
	if math.Abs(per-p.PER) > 0.006 {
		return fmt.Errorf("per: %g is not %d errors in %d frames", p.PER, p.FrameErrors, p.Frames)
	}
	p.PER, p.BER = per, float64(p.BitErrors)/float64(max(p.Bits, 1))
	if header := cell(headerColumn); header != "" {
		if r.Version != 0 {
			return errors.New("a second sweep starts here: keep each in a file of its own")
		}
		var h Result
		if err := h.decodeJSON([]byte(strings.ReplaceAll(header, "|", ","))); err != nil {
			return fmt.Errorf("%s: %w", headerColumn, err)
		}
		r.Header = h.Header
	}
	r.Points = append(r.Points, p)
	return nil
}
