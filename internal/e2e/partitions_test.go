package e2e

import (
	"fmt"
	"testing"
)

func TestPartitionsThatAreAddedWhileEveryInstanceIsDownAreRead(t *testing.T) {
	s := newSite(t)
	a, b := s.start("a"), s.start("b")
	eventually(t, "both to have partitions", func() bool {
		groups, _ := s.admin.DescribeGroups(s.ctx(), s.group) // it has no members until it exists
		return groups[s.group].State == "Stable" && len(groups[s.group].Members) == 2
	})
	a.kill()
	b.kill()
	added, err := s.admin.CreatePartitions(s.ctx(), 1, s.events)
	check(t, err)
	check(t, added.Error())
	s.start("a")
	s.start("b")
	s.useKafka(s.stack.Brokers) // a client that knows of the new partition
	for partition := range int32(partitions + 1) {
		s.produce(partition, say(fmt.Sprint("s", partition), "Hello"))
	}
	s.expectCounts(partitions+1, partitions+1)
}
