package link

import (
	"encoding/csv"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestVersion1FilesStillOpen(t *testing.T) {
	text := sample(t, "version1.csv")
	fromCSV, fromJSON := read(t, text), read(t, sample(t, "version1.json"))
	if s := fromCSV.Settings; s.Seed != 7 || s.Model.Name != "exp-10" || s.FrontEnd.Bits != 8 || *s.Gap != 56 || len(fromCSV.Points) != 4 {
		t.Errorf("read %+v", fromCSV)
	}
	if asCSV(t, fromCSV) != text || asCSV(t, fromJSON) != text {
		t.Errorf("written again, they are\n%s\n%s", asCSV(t, fromCSV), asCSV(t, fromJSON))
	}
	const contract = "rate_mbps,snr_db,frames,frame_errors,missed,per,per_low,per_high,bits,bit_errors,ber,ber_low,ber_high,"
	if !strings.HasPrefix(text, contract) || strings.Count(text, ",") != 5*len(Columns()) {
		t.Error("the columns have moved, or a cell holds a comma")
	}
}

func TestCSVFromASpreadsheet(t *testing.T) {
	text := sample(t, "version1.csv")
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	slices.Reverse(rows[1:])
	for _, row := range rows {
		for i := range requiredColumns {
			row[i] = strings.ToUpper(strings.ReplaceAll(row[i], ".", ","))
		}
		slices.Reverse(row)
	}
	for _, separator := range ";\t," {
		var b strings.Builder
		b.WriteString("\ufeffMy sweep\r\n\r\n")
		w := csv.NewWriter(&b)
		w.Comma, w.UseCRLF = separator, true
		if err := w.WriteAll(append(rows, make([]string, len(rows[0])))); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(read(t, b.String()), read(t, text)) {
			t.Errorf("%q changes the result", separator)
		}
	}
}

func damaged(t testing.TB) map[string]string {
	text, object := sample(t, "version1.csv"), sample(t, "version1.json")
	_, body, _ := strings.Cut(text, "\n")
	return map[string]string{
		"no line names":         "a,b\n1,2\n",
		"missed is missing":     strings.Replace(text, "missed", "lost", 1),
		"line 2: frames":        strings.Replace(text, ",40,", ",many,", 1),
		"line 2: per":           strings.Replace(text, ",40,", ",400,", 1),
		"a second sweep":        text + body,
		"counts do not agree":   regexp.MustCompile(`x1 `).ReplaceAllString(text, "x2 "),
		"version: 2":            strings.Replace(object, `"version":1`, `"version":2`, 1),
		"settings: length":      strings.Replace(object, `"length":30`, `"length":1000000000000`, 1),
		"unexpected end":        object[:len(object)/2],
		"line 1: points.frames": strings.Replace(object, `"frames":40,"frame_errors"`, `"frames":4e1,"frame_errors"`, 1),
		"line 1: not JSON":      "// mine\n" + object,
		"outside 0 to 1":        strings.Replace(object, `"per_low":`, `"per_low":-1,"was":`, 1),
		"outside -300":          strings.Replace(object, `,"frames":40,"frame_errors"`, `,"snr_db":1e308,"frames":40,"frame_errors"`, 1),
		"no settings":           `{"version":1,"taps":[{}]}`,
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	for want, text := range damaged(t) {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f, "version1.csv"))
	f.Add(sample(f, "version1.json"))
	for _, text := range damaged(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		if whole, err := Merge([]*Result{r}); err == nil {
			if err := whole.WriteJSON(new(strings.Builder)); err != nil {
				t.Error(err)
			}
		}
	})
}
