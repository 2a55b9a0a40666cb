package speed

import (
	"fmt"
	"slices"
)

// basisNames are what the history stores.
var basisNames = [...]string{Absent: "absent", Floor: "floor", Estimated: "estimated", Measured: "measured"}

// MarshalText returns b's name.
func (b Basis) MarshalText() ([]byte, error) { return []byte(basisNames[b]), nil }

// UnmarshalText sets b from its name.
func (b *Basis) UnmarshalText(name []byte) error {
	i := slices.Index(basisNames[:], string(name))
	if i < 0 {
		return fmt.Errorf("%q is no basis of a rate", name)
	}
	*b = Basis(i)
	return nil
}
