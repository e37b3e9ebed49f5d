package constraint

// A role is what a phrase does in a statement.
type role uint8

const (
	roleStop       role = iota // says nothing by itself
	roleDeterminer             // the next unknown word is probably what the statement is about
	roleModal                  // what comes before it in its clause is the subject
	roleLiking                 // tastes add up, where choices replace one another
	roleSelf
	rolePronoun
	rolePerson

	roleAnd   // starts the next item of a list
	roleBreak // starts a clause
	roleSo    // starts a clause that only explains the one before
	roleAlso  // the statement adds to earlier ones
	roleHedge // the statement is too unsure to retire a health fact

	roleNot
	roleDeny // a negation that can also deny a health fact
	roleAvoid
	roleAllergy
	roleWaive // a negation that lifts a requirement
	roleDrop  // withdraws what its clause mentions
	roleCured // the same, for a health fact
	roleAllow
	roleReject // what follows is the old value
	roleFrom
	roleSwitch // says outright that something is replaced
	roleCue    // hints that something has changed
	roleAny
	roleUpper
	roleLower

	roleValue
	roleOpen
	roleNames
	roleUnit
	roleBefore
	roleNumeral
	roleThing
	roleWord
	roleCondition
	roleExcludes
)

// roleNamed gives the roles as lexicon.txt spells them.
var roleNamed = map[string]role{
	"stop": roleStop, "determiner": roleDeterminer, "modal": roleModal, "liking": roleLiking, "self": roleSelf, "pronoun": rolePronoun,
	"person": rolePerson, "and": roleAnd, "break": roleBreak, "so": roleSo, "also": roleAlso, "hedge": roleHedge,
	"not": roleNot, "deny": roleDeny, "avoid": roleAvoid, "allergy": roleAllergy, "waive": roleWaive, "drop": roleDrop,
	"cured": roleCured, "allow": roleAllow, "reject": roleReject, "from": roleFrom, "switch": roleSwitch, "cue": roleCue,
	"any": roleAny, "upper": roleUpper, "lower": roleLower, "value": roleValue, "open": roleOpen, "names": roleNames,
	"unit": roleUnit, "before": roleBefore, "numeral": roleNumeral, "thing": roleThing, "word": roleWord, "condition": roleCondition,
	"excludes": roleExcludes,
}
