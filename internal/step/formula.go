package step

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/tapir/tapir/internal/text/lazy"
)

// longestValue stops a loop that doubles a text or squares a number.
const longestValue = 1 << 16

// A result is a text, or a number that was computed. A text is read as a number only where one is needed.
type result struct {
	text     string
	computed *number
}

func (r result) number() (number, error) {
	if r.computed != nil {
		return *r.computed, nil
	}
	return readNumber(r.text)
}

func (r result) String() string {
	if r.computed != nil {
		return r.computed.String()
	}
	return r.text
}

// A term is a part of a formula, ready to be worked out.
type term func(values map[string]string) (result, error)

// Compute works out the value that a let gives its name.
func (s Step) Compute(values map[string]string) (string, error) {
	whole, err := compile(s.Formula)
	if err != nil {
		return "", err
	}
	r, err := whole(values)
	if err != nil {
		return "", err
	}
	if value := r.String(); len(value) <= longestValue {
		return value, nil
	}
	return "", fmt.Errorf("{%s} would be longer than %d bytes", s.As, longestValue)
}

var formulaToken = lazy.Regexp(`(?s)"(?:[^"\\]|\\.)*"|“[^”]*”|\{[\pL_][\pL\pN_]*\}|\d*\.?\d+|\pL+|\S`)

// tokens are what is left of a formula.
type tokens []string

func compile(formula string) (term, error) {
	t := tokens(formulaToken().FindAllString(formula, -1))
	if len(t) > 500 {
		return nil, errors.New("the formula is too long; use several lets")
	}
	whole, err := t.sum()
	if err == nil && len(t) > 0 {
		err = t.unexpected()
	}
	return whole, err
}

func (t *tokens) unexpected() error {
	const hint = `a formula has numbers, {name}s and "text", with + - * / and brackets`
	if len(*t) == 0 {
		return errors.New("the formula ends too soon; " + hint)
	}
	return fmt.Errorf("the formula can't have %s there; %s", (*t)[0], hint)
}

// take returns the next token if it is one of these, or else "".
func (t *tokens) take(choices ...string) (token string) {
	if len(*t) > 0 && slices.Contains(choices, (*t)[0]) {
		token, *t = (*t)[0], (*t)[1:]
	}
	return token
}

func (t *tokens) sum() (term, error)     { return t.chain(t.product, "+", "-") }
func (t *tokens) product() (term, error) { return t.chain(t.factor, "*", "/") }

// chain reads operands joined by operators that bind alike, from left to right.
func (t *tokens) chain(operand func() (term, error), operators ...string) (term, error) {
	left, err := operand()
	for err == nil {
		operator := t.take(operators...)
		if operator == "" {
			break
		}
		var right term
		right, err = operand()
		left = apply(arithmetic(operator), left, right)
	}
	return left, err
}

func (t *tokens) factor() (term, error) {
	switch {
	case t.take("-") != "":
		operand, err := t.factor()
		return apply(arithmetic("-"), literal("0"), operand), err
	case t.take("(") != "":
		inner, err := t.sum()
		if err == nil && t.take(")") == "" {
			err = t.unexpected()
		}
		return inner, err
	case len(*t) == 0:
		return nil, t.unexpected()
	}
	token := (*t)[0]
	if _, isFunction := functions[token]; isFunction {
		return t.call()
	}
	if all, _ := words(token); len(all) == 1 && all[0].quoted {
		token = all[0].text
	} else if _, err := nameIn(word{text: token}); err != nil && !plainNumber().MatchString("0"+token) {
		return nil, t.unexpected()
	}
	if _, secrets := expand(token, true, nil); len(secrets) > 0 {
		return nil, errSecretElsewhere
	}
	*t = (*t)[1:]
	return literal(token), nil
}

func literal(raw string) term {
	return func(values map[string]string) (result, error) {
		if lacking := unknown(Names(raw), values); len(lacking) > 0 {
			return result{}, noValue(lacking[0])
		}
		text, _ := expand(raw, true, values)
		return result{text: text}, nil
	}
}

// call reads: NAME(FORMULA, …).
func (t *tokens) call() (term, error) {
	name := t.take((*t)[0])
	var arguments []term
	for separator := "("; t.take(separator) != ""; separator = "," {
		argument, err := t.sum()
		if err != nil {
			return nil, err
		}
		arguments = append(arguments, argument)
	}
	f := functions[name]
	if len(arguments) != strings.Count(f.usage, ",")+1 || t.take(")") == "" {
		return nil, fmt.Errorf("write %s as %s(%s)", name, name, f.usage)
	}
	return apply(f.do, arguments...), nil
}

func apply(do func([]result) (result, error), operands ...term) term {
	return func(values map[string]string) (result, error) {
		results := make([]result, len(operands))
		for i, operand := range operands {
			var err error
			if results[i], err = operand(values); err != nil {
				return result{}, err
			}
		}
		return do(results)
	}
}

// onNumbers makes a function of numbers into one of results.
func onNumbers(do func([]number) (number, error)) func([]result) (result, error) {
	return func(results []result) (result, error) {
		numbers := make([]number, len(results))
		for i, r := range results {
			var err error
			if numbers[i], err = r.number(); err != nil {
				return result{}, err
			}
		}
		n, err := do(numbers)
		return result{computed: &n}, err
	}
}

func arithmetic(operator string) func([]result) (result, error) {
	return onNumbers(func(operands []number) (number, error) {
		a, b := operands[0], operands[1]
		n := number{Rat: new(big.Rat), places: max(a.places, b.places), unit: max(a.unit, b.unit)}
		switch operator {
		case "+":
			n.Add(a.Rat, b.Rat)
			return n, alike(a, b)
		case "-":
			n.Sub(a.Rat, b.Rat)
			return n, alike(a, b)
		case "*":
			n.Mul(a.Rat, b.Rat)
		default:
			if b.Sign() == 0 {
				return n, errors.New("the formula divides by zero")
			}
			n.Quo(a.Rat, b.Rat)
		}
		if a.unit != "" && b.unit != "" {
			n.unit = ""
		}
		return n, nil
	})
}
