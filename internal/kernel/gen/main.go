// Command gen writes the assembly of package kernel, and the code that picks a
// level at run time, into the directory named by its argument.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// A routine is one kernel. Its Go reference is nameGo.
type routine struct {
	name string
	// params and result are Go source, such as "dst, src []float32" and
	// "float32". Assembly sees a pointer to a named type as an address only.
	params, result string
	// emit writes the body, without VZEROUPPER and RET.
	emit func(v *vector)
	// neon is set where nameNEON exists as well.
	neon bool
}

// families holds the routines by the name of their output files.
var families = map[string][]routine{}

// extras writes output that does not come from avo.
var extras []func(dir string) error

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gen DIR")
	}
	dir := os.Args[1]
	for name, routines := range families {
		if err := writeAssembly(dir, name, routines); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		if err := writeDispatch(dir, name, routines); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
	for _, write := range extras {
		if err := write(dir); err != nil {
			log.Fatal(err)
		}
	}
}

func writeAssembly(dir, family string, routines []routine) error {
	ctx := build.NewContext()
	ctx.ConstraintExpr("!purego")
	constants := map[string]int{}
	for _, r := range routines {
		for _, v := range []*vector{{Context: ctx, bytes: 32}, {Context: ctx, bytes: 64}} {
			v.family, v.constants = family, constants
			ctx.Function(r.name + v.suffix())
			ctx.Attributes(attr.NOSPLIT)
			ctx.SignatureExpr(fmt.Sprintf("func(%s) %s", namedType.ReplaceAllString(r.params, "${1}byte"), r.result))
			r.emit(v)
			ctx.VZEROUPPER()
			ctx.RET()
		}
	}
	file, err := ctx.Result()
	if err != nil {
		return err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	for _, f := range file.Functions() {
		if err := checkAVX2(f); err != nil {
			return err
		}
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "gen"}).Print(file)
	if err != nil {
		return err
	}
	// A frame of any size needs the stack check.
	text = nosplitFrame.ReplaceAll(text, []byte("$1"))
	return os.WriteFile(filepath.Join(dir, family+"_gen_amd64.s"), text, 0o644)
}

// checkAVX2 refuses an AVX2 function that needs AVX-512. avo hands out
// registers 16 to 31 without a word when the first 16 are taken.
func checkAVX2(f *ir.Function) error {
	if !strings.HasSuffix(f.Name, "AVX2") {
		return nil
	}
	for _, in := range f.Instructions() {
		if slices.ContainsFunc(in.ISA, func(isa string) bool { return strings.HasPrefix(isa, "AVX512") }) {
			return fmt.Errorf("%s: this form of %s needs AVX-512", f.Name, in.Opcode)
		}
		for _, r := range in.Registers() {
			if r.Kind() == reg.KindVector && r.ID().Index() >= 16 {
				return fmt.Errorf("%s: more than 16 vector registers are live", f.Name)
			}
		}
	}
	return nil
}

// arguments turns "a, b T, c U" into "a, b, c".
func arguments(params string) string {
	var names []string
	for field := range strings.SplitSeq(params, ",") {
		names = append(names, strings.Fields(field)[0])
	}
	return strings.Join(names, ", ")
}
