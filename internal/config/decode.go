package config

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"weir/internal/pipeline"
)

// A decoder fills a value from YAML and the environment. Unlike the library's own, it goes on after a mistake,
// names the whole key, and never quotes a string, which may be a secret.
type decoder struct {
	getenv   func(string) string
	mistakes []error
}

func (d *decoder) fail(n *yaml.Node, path, format string, args ...any) {
	where := variable(path)
	if n.Line > 0 {
		where = fmt.Sprintf("line %d: %s", n.Line, strings.TrimPrefix(path, "."))
	}
	d.mistakes = append(d.mistakes, fmt.Errorf("%s "+format, append([]any{strings.TrimSpace(where)}, args...)...))
}

var variableSpelling = strings.NewReplacer(".", "_", "-", "_")

// variable returns the name that overrides a key: kafka.sasl.password is WEIR_KAFKA_SASL_PASSWORD.
func variable(path string) string { return "WEIR" + strings.ToUpper(variableSpelling.Replace(path)) }

func isNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

// attachedValue matches the value in "token:abc" or "token=abc", which YAML reads as part of the key.
var attachedValue = regexp.MustCompile(`(?s)([:= ]).*`)

// swallowed reports a value such as !abc or &abc, which YAML reads as a tag or an anchor of nothing.
func swallowed(n *yaml.Node) bool {
	return n != nil && n.Kind == yaml.ScalarNode && (n.Anchor != "" && isNull(n) || !strings.HasPrefix(n.ShortTag(), "!!"))
}

// decode sets what n, which may be nil, and the environment say of v, and leaves the rest of it as it is.
func (d *decoder) decode(n *yaml.Node, v reflect.Value, path string) {
	if n != nil && n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	switch v.Kind() {
	case reflect.Struct:
		members := d.members(n, path)
		known := d.fields(members, v, path)
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if !slices.Contains(known, key) {
				name := attachedValue.ReplaceAllString(key, "$1...")
				d.fail(members[key].key, path+"."+name, "is not a setting: use one of %s", strings.Join(known, ", "))
			}
		}
	case reflect.Map:
		d.entries(d.members(n, path), v, path)
	default:
		if text := strings.TrimSpace(d.getenv(variable(path))); text != "" {
			n = fromVariable(text, v.Kind() == reflect.Slice)
		}
		if swallowed(n) {
			d.fail(n, path, "starts with ! or &: quote it")
		} else if !isNull(n) {
			d.value(n, v, path)
		}
	}
}

func fromVariable(text string, list bool) *yaml.Node {
	if !list {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	}
	n := &yaml.Node{Kind: yaml.SequenceNode}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		n.Content = append(n.Content, fromVariable(strings.TrimSpace(item), false))
	}
	return n
}

type member struct{ key, value *yaml.Node }

func (d *decoder) members(n *yaml.Node, path string) map[string]member {
	members := map[string]member{}
	if isNull(n) {
		return members
	} else if n.Kind != yaml.MappingNode {
		d.fail(n, path, "must be a mapping of keys to values")
		return members
	}
	merged := map[string]member{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], pair[1]
		if _, twice := members[key.Value]; twice {
			d.fail(key, path+"."+key.Value, "is set twice")
		} else if key.Value == "<<" && value.Kind == yaml.AliasNode {
			maps.Copy(merged, d.members(value.Alias, path))
		} else {
			members[key.Value] = member{key, value}
		}
	}
	maps.Copy(merged, members)
	return merged
}

func (d *decoder) fields(members map[string]member, v reflect.Value, path string) (known []string) {
	for field, value := range v.Fields() {
		switch name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case option == "inline":
			known = append(known, d.fields(members, value, path)...)
		case name != "-":
			known = append(known, name)
			d.decode(members[name].value, value, path+"."+name)
		}
	}
	return known
}

func (d *decoder) entries(members map[string]member, v reflect.Value, path string) {
	if profiles, ok := v.Interface().(map[string]pipeline.Profile); ok {
		d.profiles(members, profiles, path)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		entry := reflect.New(v.Type().Elem()).Elem()
		d.decode(members[key].value, entry, path+"."+key)
		v.SetMapIndex(reflect.ValueOf(key), entry)
	}
}

// profiles starts each profile from a copy of the default one.
func (d *decoder) profiles(members map[string]member, profiles map[string]pipeline.Profile, path string) {
	base := func(d *decoder) pipeline.Profile {
		profile := pipeline.Defaults().Profiles[pipeline.DefaultProfile]
		d.decode(members[pipeline.DefaultProfile].value, reflect.ValueOf(&profile).Elem(), path+"."+pipeline.DefaultProfile)
		return profile
	}
	profiles[pipeline.DefaultProfile] = base(d)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if name != pipeline.DefaultProfile {
			profile := base(&decoder{getenv: d.getenv}) // its mistakes are reported already
			d.decode(members[name].value, reflect.ValueOf(&profile).Elem(), path+"."+name)
			profiles[name] = profile
		}
	}
}

func (d *decoder) value(n *yaml.Node, v reflect.Value, path string) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(n, v.Elem(), path)
	case kind == reflect.Slice:
		items := n.Content
		if n.Kind != yaml.SequenceNode {
			if items = []*yaml.Node{n}; path == ".kafka.brokers" && n.Kind == yaml.ScalarNode { // as every Kafka client takes them
				items = fromVariable(n.Value, true).Content
			}
		}
		v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
		for i, item := range items {
			d.decode(item, v.Index(i), fmt.Sprintf("%s[%d]", path, i))
		}
	case n.Kind != yaml.ScalarNode:
		d.fail(n, path, "must be a single value; quote it if it holds : [ or {")
	case kind == reflect.String:
		v.SetString(n.Value)
	default:
		d.scalar(n, v, path)
	}
}

// scalar reads a number, flag or duration, quoted or not.
func (d *decoder) scalar(n *yaml.Node, v reflect.Value, path string) {
	want := map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float32: "a number", reflect.Float64: "a number"}[v.Kind()]
	var err error
	if v.Type() == reflect.TypeFor[time.Duration]() {
		var duration time.Duration
		if duration, err = parseDuration(n.Value); err == nil {
			v.SetInt(int64(duration))
		}
		want = "a duration such as 30s, 15m, 72h or 90d"
	} else if v.Kind() == reflect.Int && (strings.ContainsAny(n.Value, ".,") || len(n.Value) > 1 && n.Value[0] == '0') {
		err = fmt.Errorf("%q could be read in two ways", n.Value) // 8.000, 8,000 and 0800
	} else {
		err = yaml.Load([]byte(n.Value), v.Addr().Interface())
	}
	if err != nil {
		d.fail(n, path, "is %q: use %s", n.Value, want)
	}
}

// parseDuration adds whole days to the units that Go reads.
func parseDuration(text string) (time.Duration, error) {
	if days, ok := strings.CutSuffix(text, "d"); ok {
		n, err := strconv.ParseUint(days, 10, 16)
		return time.Duration(n) * 24 * time.Hour, err
	}
	return time.ParseDuration(text)
}
