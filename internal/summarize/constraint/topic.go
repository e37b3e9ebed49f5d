package constraint

// A Topic is what a constraint is about.
type Topic struct{ text, kind string }

// TopicOf reads the Text and Kind of a Statement.
func TopicOf(text, kind string) Topic { return Topic{text, kind} }
