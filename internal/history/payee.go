package history

import (
	"cmp"

	"pi-metrics/internal/usage"
)

// A payee is what many charges have in common.
type payee struct {
	source          usage.Source
	provider, model string
}

// payees holds those that a connection has met.
type payees struct {
	ids  map[payee]int64
	byID map[int64]payee
}

func (ps *payees) add(id int64, p payee) {
	if ps.ids == nil {
		ps.ids, ps.byID = map[payee]int64{}, map[int64]payee{}
	}
	ps.ids[p], ps.byID[id] = id, p
}

func (h *database) payee(id int64) (payee, error) {
	p, known := h.payees.byID[id]
	if !known {
		err := h.one("SELECT source, provider, model FROM payees WHERE id = ?", []any{id}, &p.source, &p.provider, &p.model)
		if err != nil || p.source == "" {
			return p, cmp.Or(err, errDamaged)
		}
		h.payees.add(id, p)
	}
	return p, nil
}

func (h *database) payeeOf(r *usage.Charge) (id int64, err error) {
	p := payee{r.Source, r.Provider, r.Model}
	if id = h.payees.ids[p]; id == 0 {
		const query = `INSERT INTO payees (source, provider, model) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET model = model RETURNING id`
		if err = h.one(query, []any{string(p.source), p.provider, p.model}, &id); err == nil {
			h.payees.add(id, p)
		}
	}
	return id, err
}
