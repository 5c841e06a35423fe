package textfile_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/dot11a/dot11a/internal/textfile"
)

func ExampleNewReader() {
	for _, saved := range []string{"hi", "\xef\xbb\xbfhi", "\xff\xfeh\x00i\x00", "\xfe\xff\x00h\x00i"} {
		text, _ := io.ReadAll(textfile.NewReader(strings.NewReader(saved)))
		fmt.Printf("%q\n", text)
	}
	// Output:
	// "hi"
	// "hi"
	// "hi"
	// "hi"
}

func ExampleNewScanner() {
	for lines := textfile.NewScanner(strings.NewReader("a\rb\r\n\r\nc\nd")); lines.Scan(); {
		fmt.Printf("%q ", lines.Text())
	}
	// Output: "a" "b" "" "c" "d"
}

func ExampleExplainJSON() {
	type Header struct {
		Version int `json:"version"`
	}
	for _, text := range []string{"{\n\"version\": 1.5}", "[]", "{\n\n,}"} {
		fmt.Println(textfile.ExplainJSON([]byte(text), json.Unmarshal([]byte(text), new(struct{ Header }))))
	}
	// Output:
	// line 2: version: found a JSON number 1.5 where a whole number in plain digits belongs
	// line 1: found a JSON array where a JSON object belongs
	// line 3: not JSON: invalid character ',' looking for beginning of object key string
}
