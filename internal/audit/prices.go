package audit

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"weir/internal/pipeline"
)

// A policy's version is a hash of its tiers, so the version in a row says what its tokens cost at the time.
type priceList struct {
	noted         time.Time
	input, output map[string]float64 // by tier
	saved         bool
}

type priceLists struct {
	sync.Mutex
	byVersion map[string]priceList
}

// NotePrices keeps a policy's prices for the next Load to store. Call it for every policy that is put in force.
func (db *DB) NotePrices(version string, tiers map[string]pipeline.Tier) {
	list := priceList{noted: time.Now(), input: map[string]float64{}, output: map[string]float64{}}
	for name, tier := range tiers {
		list.input[name], list.output[name] = tier.InputPrice, tier.OutputPrice
	}
	db.prices.put(version, list)
}

func (p *priceLists) put(version string, list priceList) {
	p.Lock()
	defer p.Unlock()
	if p.byVersion == nil {
		p.byVersion = map[string]priceList{}
	}
	p.byVersion[version] = list
}

func (p *priceLists) all() map[string]priceList {
	p.Lock()
	defer p.Unlock()
	return maps.Clone(p.byVersion)
}

// unsave has them all stored again.
func (p *priceLists) unsave() {
	for version, list := range p.all() {
		list.saved = false
		p.put(version, list)
	}
}

func (db *DB) savePrices(ctx context.Context) error {
	for version, list := range db.prices.all() {
		if list.saved {
			continue
		}
		batch, err := db.conn.PrepareBatch(withSettings(ctx), `INSERT INTO audit_price_rows (policy_version, noted, input_prices, output_prices)`)
		if err == nil {
			err = batch.Append(version, list.noted, list.input, list.output) // which gives the connection back if it fails
		}
		if err == nil {
			err = batch.Send()
		}
		if err != nil {
			return fmt.Errorf("store the prices of policy %s: %w", version, err)
		}
		list.saved = true
		db.prices.put(version, list)
	}
	return nil
}
