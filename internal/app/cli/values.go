package cli

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

// decodeWhole reads every integer flag, as 1000, 1e3 or 0x3e8. A leading zero, as
// in the 010 that seq -w prints, does not make it octal.
func decodeWhole(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("number", &text); err != nil {
		return err
	}
	digits, base := text, 10
	if lower := strings.ToLower(text); strings.HasPrefix(lower, "0x") || strings.HasPrefix(lower, "0b") {
		base = 0
	} else if x, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(x) < 1<<53 {
		digits = strconv.FormatFloat(x, 'f', -1, 64)
	}
	if target.CanUint() {
		n, err := strconv.ParseUint(digits, base, target.Type().Bits())
		if err != nil {
			return fmt.Errorf("%q is not a whole number from 0 up that fits %d bits", text, target.Type().Bits())
		}
		target.SetUint(n)
		return nil
	}
	n, err := strconv.ParseInt(digits, base, target.Type().Bits())
	if err != nil {
		return fmt.Errorf("%q is not a whole number that fits %d bits", text, target.Type().Bits())
	}
	target.SetInt(n)
	return nil
}

// decodeTime reads every flag that is a time. With no unit it is in seconds, as a
// frequency with none is in hertz.
func decodeTime(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("time", &text); err != nil {
		return err
	}
	withUnit := text
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		withUnit = strconv.FormatFloat(x, 'f', -1, 64) + "s"
	}
	d, err := time.ParseDuration(withUnit)
	if err != nil {
		return fmt.Errorf("%q is not a time, such as 10s, 250ms or 16us", text)
	}
	target.SetInt(int64(d))
	return nil
}
