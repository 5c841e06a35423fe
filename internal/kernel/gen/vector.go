package main

import (
	"encoding/binary"
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector emits instructions at one vector width.
type vector struct {
	*build.Context
	bytes     int // 32 or 64
	family    string
	constants map[string]int
}

func (v *vector) wide() bool { return v.bytes == 64 }

// floats is the number of float32 values in a register.
func (v *vector) floats() int { return v.bytes / 4 }

func (v *vector) suffix() string {
	if v.wide() {
		return "AVX512"
	}
	return "AVX2"
}

// reg returns a new register.
func (v *vector) reg() reg.VecVirtual {
	if v.wide() {
		return v.ZMM()
	}
	return v.YMM()
}

// pointer returns the address in a pointer parameter.
func (v *vector) pointer(name string) operand.Mem {
	return operand.Mem{Base: v.Load(v.Param(name), v.GP64())}
}

// slice returns the address of a slice parameter's first element.
func (v *vector) slice(name string) operand.Mem {
	return operand.Mem{Base: v.Load(v.Param(name).Base(), v.GP64())}
}

// length returns the length of a slice parameter.
func (v *vector) length(name string) reg.Register {
	return v.Load(v.Param(name).Len(), v.GP64())
}

// table returns the address of read-only data. Equal tables are stored once.
func table[T int8 | uint8 | int16 | int32 | uint32 | uint64 | float32](v *vector, values []T) operand.Mem {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	data = append(data, make([]byte, -len(data)&7)...)
	id, known := v.constants[string(data)]
	if !known {
		id = len(v.constants)
		v.constants[string(data)] = id
	}
	name := fmt.Sprintf("%s%d", v.family, id)
	if !known {
		v.StaticGlobal(name)
		v.DataAttributes(attr.RODATA | attr.NOPTR)
		for i := 0; i < len(data); i += 8 {
			v.AddDatum(i, operand.U64(binary.LittleEndian.Uint64(data[i:])))
		}
	}
	return operand.NewDataAddr(operand.NewStaticSymbol(name), 0)
}
