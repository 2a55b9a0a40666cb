package speed

import (
	"fmt"
	"slices"
	"time"
)

// Basis says how far a Rate can be trusted. Greater is better.
type Basis uint8

// The bases of a Rate.
const (
	Absent    Basis = iota
	Floor           // all tokens over the whole request: the true rate is no lower
	Estimated       // the run holds too little evidence to promise more
	Measured        // the run's rate is within 10%, and this is part of it
)

// basisNames are what the history stores.
var basisNames = [...]string{Absent: "absent", Floor: "floor", Estimated: "estimated", Measured: "measured"}

// MarshalText returns b's name.
func (b Basis) MarshalText() ([]byte, error) { return []byte(basisNames[b]), nil }

// UnmarshalText sets b from its name.
func (b *Basis) UnmarshalText(name []byte) error {
	i := slices.Index(basisNames[:], string(name))
	if i < 0 {
		return fmt.Errorf("%q is not the basis of a rate", name)
	}
	*b = Basis(i)
	return nil
}

// A Rate is a number of tokens and the time in which they were made.
type Rate struct {
	Tokens float64       `json:"tokens"`
	Time   time.Duration `json:"time"`
	Basis  Basis         `json:"basis"`
}

// PerSecond returns tokens per second, or 0 if the rate is absent.
func (r Rate) PerSecond() float64 {
	if r.Basis == Absent {
		return 0
	}
	return r.Tokens / r.Time.Seconds()
}

// Add pools two rates. The sum has the worse of their bases.
func (r Rate) Add(o Rate) Rate {
	switch {
	case r.Basis == Absent:
		return o
	case o.Basis == Absent:
		return r
	}
	return Rate{r.Tokens + o.Tokens, r.Time + o.Time, min(r.Basis, o.Basis)}
}

// AddBest is as Add for two rates with the same basis. Otherwise it returns only the one
// with the better basis, so that a run's measured responses are not mixed with its estimated ones.
func (r Rate) AddBest(o Rate) Rate {
	switch {
	case o.Basis > r.Basis:
		return o
	case o.Basis < r.Basis:
		return r
	}
	return r.Add(o)
}
