package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"weir/internal/detect"
)

func indexOf(documents ...string) *Index {
	x := new(Index)
	for _, d := range documents {
		x.Add(detect.NewText(d))
	}
	return x
}

func termsOf(s string) []uint64 { return Terms(detect.NewText(s), nil) }

func TestFormsOfAWordShareATerm(t *testing.T) {
	for group := range strings.SplitSeq("hike hikes hiked hiking, buy bought buying, child children, allergy allergies allergic, "+
		"run running ran, study studies studied studying, box boxes, class classes, adopt adopted adoption, movie movies, "+
		"celebrate celebration, cancel cancelled, paint painter paintings, family families, try tried tries, café CAFE", ",") {
		if terms := termsOf(group); len(terms) != len(strings.Fields(group)) || len(slices.Compact(terms)) != 1 {
			t.Errorf("%q are not one term", group)
		}
	}
	for _, pair := range []string{"car care", "plan plane", "news new", "hop hope", "busy business", "[PERSON_1] [PERSON_2]"} {
		if terms := termsOf(pair); len(terms) != 2 || terms[0] == terms[1] {
			t.Errorf("%q are not two terms", pair)
		}
	}
	if terms := termsOf("I won't, and it isn't. 我的是吗"); len(terms) != 0 {
		t.Errorf("stop words gave %d terms", len(terms))
	}
}

func TestTheRelevantDocumentComesFirst(t *testing.T) {
	documents := []string{
		"We adopted a puppy last spring.", "The ice cream was good.", "Cream on ice, good.", "[PERSON_1] bought a kayak.",
		"[PERSON_2] bought a tent.", "我对花生过敏", "那部影片的结局很感人", "我家养了一只猫", "生日那天买了花", "",
	}
	x := indexOf(documents...)
	for query, want := range map[string]int{
		"What pet do I have?": 0, "ice cream": 1, "What did [PERSON_1] buy?": 3, "能吃花生吗": 5, "之前说的电影": 6, "我的宠物": 7,
	} {
		if hits := x.Search(detect.NewText(query), nil); len(hits) == 0 || hits[0].Doc != want {
			t.Errorf("%q gave %v, want %q first", query, hits, documents[want])
		}
	}
}

func TestCoverageCountsWordsThatNoDocumentHas(t *testing.T) {
	x := indexOf("green kayak", "tent")
	for query, want := range map[string]float32{"the green kayak": 1, "kayak zeppelin": 0.5} {
		if hits := x.Search(detect.NewText(query), nil); len(hits) != 1 || hits[0].Coverage != want {
			t.Errorf("%q gave %v, want coverage %v", query, hits, want)
		}
	}
	if hits := new(Index).Search(detect.NewText("kayak"), nil); hits != nil {
		t.Errorf("an empty index gave %v", hits)
	}
}

func TestAnOldDocumentKeepsCreditForCommonTerms(t *testing.T) {
	x := indexOf("zeppelin, ticket", "zeppelin, hangar")
	for range 5000 {
		x.Add(detect.NewText("ticket office"))
	}
	hits := x.Search(detect.NewText("zeppelin ticket"), nil)
	if len(hits) != maxPostingsPerTerm+2 || hits[0].Doc != 0 || hits[0].Coverage != 1 || hits[2].Doc != x.Len()-1 {
		t.Fatalf("got %d hits, starting %v", len(hits), hits[:3])
	}
}

// zipfTexts returns texts of made-up words with the frequencies of real ones.
func zipfTexts(seed uint64, n, words int) []string {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 8, 20_000)
	texts := make([]string, n)
	for i := range texts {
		for range words {
			texts[i] += fmt.Sprint(zipf.Uint64(), " ")
		}
	}
	return texts
}

func TestPostingsMatchAPlainCount(t *testing.T) {
	documents := zipfTexts(1, 500, 20)
	x, want := indexOf(documents...), map[uint64][]posting{}
	for doc, text := range documents {
		counts := map[uint64]int{}
		for _, term := range termsOf(text) {
			counts[term]++
		}
		for term, count := range counts {
			want[term] = append(want[term], posting(doc<<countBits|count))
		}
	}
	for term, list := range want {
		if got := x.postings.of(term); !slices.Equal(got, list) {
			t.Fatalf("got %v, want %v", got, list)
		}
	}
}

func TestHighestAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := 1; size < 200; size++ {
		var ranks []rank
		for _, r := range random.Perm(size) {
			ranks = append(ranks, rank(r))
		}
		n := 1 + random.IntN(size)
		if best := highest(ranks, n); len(best) != n || slices.Min(best) != rank(size-n) {
			t.Fatalf("the highest %d of %d are %v", n, size, best)
		}
	}
}

func TestConcurrentSearchesAgree(t *testing.T) {
	x := indexOf(zipfTexts(1, 1000, 20)...)
	var group sync.WaitGroup
	for _, words := range []int{1, 8, 60, 600} {
		query := detect.NewText(zipfTexts(2, 1, words)[0])
		want := x.Search(query, nil)
		for range 4 {
			group.Go(func() {
				if !slices.Equal(x.Search(query, nil), want) {
					t.Errorf("a query of %d words gave different hits", words)
				}
			})
		}
	}
	group.Wait()
}

func BenchmarkSearch(b *testing.B) {
	var queries []*detect.Text
	for _, query := range zipfTexts(2, 64, 10) {
		queries = append(queries, detect.NewText(query))
	}
	for _, size := range []int{100, 1000, 10_000, 50_000} {
		x := indexOf(zipfTexts(1, size, 20)...)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var hits []Hit
			for i := 0; b.Loop(); i++ {
				hits = x.Search(queries[i%len(queries)], hits[:0])
			}
			bytes := 12*cap(x.postings.slots) + 4*cap(x.postings.arena) + 2*cap(x.pairs) + 8*cap(x.documents)
			b.ReportMetric(float64(bytes)/float64(size), "B/doc")
		})
	}
}
