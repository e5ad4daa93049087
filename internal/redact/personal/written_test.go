package personal

import (
	"os"
	"strings"
	"testing"
)

var unmark = strings.NewReplacer("«", "", "»", "")

func mark(text string, spans []Span) string {
	return Replace(text, spans, func(s Span) string { return "«" + text[s.Start:s.End] + "»" })
}

func TestASecretIsFoundInAnInstruction(t *testing.T) {
	for _, want := range []string{
		"sign in to Bank as sam with password «correct-horse-42» and freeze my card",
		"freeze my card; my username is sam and my password is «Maple_drum_27»",
		"Log in as sam (password «otter4Lantern») and freeze it.",
		"log in with password «swordfish», then open Settings",
		"log in with the password «correct horse battery staple» and check my balance",
		"sign in with password «salt and pepper»", "sign in with password «swordfish» and continue",
		`sign in with password "«open the gate, and go»" as sam`, "sign in with password «Tr0ub4dor &3» to Bank",
		"use «swordfish» as the password", "«hunter2» is my password", `type "«swordfish»" into the password field and sign in`,
		"the password for the Bank app is «swordfish»", "change my password to «swordfish»", "my password is «password123».",
		"log in as sam99 with «otter4Lantern»", "sign in as sam/«hunter22»", "unlock the vault with «4821»",
		"my PIN is «4821»", "enter PIN code «4 8 2 1» and pay 2000", "pay with card «4111 1111 1111 1111» 12/29, cvv «123»",
		"melde dich mit dem Passwort «Sonnenblume» an", "inicia sesión con la contraseña «girasol» y abre Ajustes",
		"用密码«abc12345»登录", "войди с паролем «подсолнух» и открой настройки", "パスワードは«sakura»でログイン",

		"change my password", "open the password manager", "pin the note from 2024", "turn on show password and go back",
		"what is the wifi password in Bob's message", "where is my password", "use my password to sign in", "reset my password for Bank",
		"sign in as sam with password {{secret:bank}}", "sign in with password {password}", "sign in as sam@example.com",
		`tap "Forgot password", then tap "OK"`, "text Bob that I forgot my PIN", "connect to Wi-Fi at 10:30", "send the password to Alice",
	} {
		text := unmark.Replace(want)
		if got := mark(text, InInstruction(text)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAValueIsKnownByTheScreenAroundIt(t *testing.T) {
	file, err := os.ReadFile("testdata/screens.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, screen := range append(strings.Split(strings.TrimSpace(string(file)), "\n")[1:], []string{
		"Wallet|1|«legal»|2|«winner»|3|«thank»|4|«year»|5|«wave»|6|«sausage»|7|«worth»|8|«useful»|9|«legal»|10|«winner»|11|«thank»|12|«yellow»|Copy",
		"1. «sequence» 2. «atlas» 3. «unveil» 4. «summon» 5. «pebbles» 6. «tuesday»|7. «beer» 8. «rudely» 9. «snake» 10. «rockets» 11. «different» 12. «fuselage»",
		"Confirm your recovery phrase|«wave»|«legal»|«sausage»|«thank»|Next",
		"Backup codes|Each works once|«8301 4472»|«k2mq-88zp»|«wxkrt-plmzq»|Download",
		"Varmuuskoodit|«a81k-d02m»|«z9q2-k4l1»|«0b7c-x3x8»|«m5n6-1p2q»",
		"Authenticator|GitHub|«492039»|Steam|«K7QXM»",
		"Password|«sunflowerfield»|Copy", "Password|Forgot password?|Sign in", "Password|«Blue!Tiger»",
		"What's the password?|10:42|«Tiger#lily88»",
		"API token|«prod-7731-kq82»",
		"«March 14»|Birthday", "Delivery address|«Rose Cottage 4»", "«12 Elm Street»|«Springfield, IL 62704»|Edit",
		"Home|Search|Library|Video|Music|Photo|Camera|Settings|About|Help",
	}...) {
		texts := strings.Split(unmark.Replace(screen), "|")
		var got []string
		for i, spans := range FindAll(texts) {
			got = append(got, mark(texts[i], spans))
		}
		if strings.Join(got, "|") != screen {
			t.Errorf("got %s, want %s", strings.Join(got, "|"), screen)
		}
	}
}
