package pipeline

import (
	"weir/internal/jsontree"
	"weir/internal/session"
)

// Reveal returns a stored message with as much of each value put back as its user may see in a reply.
func (p *Pipeline) Reveal(s *Session, row *session.Row, report *Report) string {
	leaves := jsontree.Leaves(nil, jsontree.Index(row.Message))
	var edits []jsontree.Edit
	for i := range leaves {
		if leaves[i].IsName { // two that were one name would clash
			continue
		}
		for _, edit := range s.placeholders(leaves[i].Text, report, p.profile(s.Profile).forReply) {
			edit.Leaf = &leaves[i]
			edits = append(edits, edit)
		}
	}
	return jsontree.Rewrite(row.Message, edits)
}
