package textfile_test

import (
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
