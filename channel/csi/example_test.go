package csi_test

import (
	"fmt"
	"math/cmplx"
	"os"
	"strings"

	"github.com/dot11a/dot11a/channel/csi"
)

// The same channel, measured twice with different phases and timings.
func ExampleClean() {
	set, _ := csi.Read(strings.NewReader(`time_s,re_1,im_1,re_2,im_2,re_3,im_3
0.0,2,0,1,0,2,0
0.1,0,2,-1,0,0,-2
`))
	cleaned, _ := csi.Clean(set, csi.CleanOptions{})
	fmt.Printf("%.3f apart\n", cmplx.Abs(cleaned.Rows[0][2]-cleaned.Rows[1][2]))
	// Output: 0.000 apart
}

func ExampleWriter() {
	w, _ := csi.NewWriter(os.Stdout, []int{-1, 1})
	_ = w.Write(0.25, []complex64{1 + 2i, -0.5i})
	// Output:
	// time_s,re_-1,im_-1,re_1,im_1
	// 0.250000000,1,2,0,-0.5
}
