package wire

import (
	"encoding/hex"
	"errors"
	"math"
	"reflect"
	"testing"
)

type older struct {
	Count int64
	Name  string
}

func (v *older) Fields(c *Codec) {
	Int(c, 1, &v.Count)
	String(c, 2, &v.Name)
}

type newer struct {
	older
	Score  float32
	Flag   bool
	Hashes []uint64
	Words  []string
	Items  []older
	Maybe  *older
}

func (v *newer) Fields(c *Codec) {
	v.older.Fields(c)
	Float(c, 3, &v.Score)
	Bool(c, 4, &v.Flag)
	Ints(c, 5, &v.Hashes)
	Strings(c, 6, &v.Words)
	List(c, 7, &v.Items)
	Optional(c, 8, &v.Maybe)
}

var full = newer{older{-1, "a\x00\xff"}, 0.5, true, []uint64{0, math.MaxUint64}, []string{"", "好"}, []older{{}, {Count: 300}}, &older{}}

func TestTheEncodingNeverChanges(t *testing.T) {
	const want = "01ffffffffffffffffff01" + "02036100ff" + "03808080f803" + "04" + "050200ffffffffffffffffff01" +
		"06020003e5a5bd" + "07020001ac0200" + "0800" + "00"
	if got := hex.EncodeToString(Append(nil, &full)); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestValuesComeBackOneAfterAnother(t *testing.T) {
	rest := string(Append(Append(nil, &full), &newer{}))
	for _, want := range []newer{full, {}} {
		var got newer
		var err error
		if rest, err = Read(rest, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	if rest != "" {
		t.Errorf("%q is left", rest)
	}
}

func TestANewerReleaseReadsOldValuesAndAnOlderOneRefusesNew(t *testing.T) {
	var got newer
	if _, err := Read(string(Append(nil, &full.older)), &got); err != nil || got.older != full.older {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := Read(string(Append(nil, &full)), new(older)); !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func TestAValueCutShortOrWithAHugeLengthIsRefused(t *testing.T) {
	whole := string(Append(nil, &full))
	damaged := []string{"\x07\xff\xff\xff\xff\xff\xff\xff\xff\x7f\x00", "\x02\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x00"}
	for n := range len(whole) {
		damaged = append(damaged, whole[:n])
	}
	for _, stored := range damaged {
		if _, err := Read(stored, new(newer)); !errors.Is(err, ErrCorrupt) {
			t.Errorf("%x: got %v", stored, err)
		}
	}
}

func FuzzWhatIsReadCanBeStoredAgain(f *testing.F) {
	f.Add(string(Append(nil, &full)))
	f.Fuzz(func(t *testing.T, stored string) {
		var first, second newer
		if _, err := Read(stored, &first); err != nil {
			return
		}
		again := string(Append(nil, &first))
		if _, err := Read(again, &second); err != nil || string(Append(nil, &second)) != again {
			t.Errorf("%x: %v", again, err)
		}
	})
}
