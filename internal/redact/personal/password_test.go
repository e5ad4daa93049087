package personal

import "testing"

func wantWritten(t *testing.T, marked ...string) {
	t.Helper()
	for _, want := range marked {
		text := unmark.Replace(want)
		if got := mark(text, InInstruction(text)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPasswordMayBeginWithAnEverydayWord(t *testing.T) {
	wantWritten(t,
		"sign in as sam with password «correct horse battery»",
		"sign in to Bank as sam, the password is «correct horse battery»",
		"log in with password «strong coffee» and open Settings",
		"sign in as sam, password «correct horse»", "sign in as sam with the password «correct horse»",
		"my password is «i love you»", "the wifi password is «the quick brown fox»", "password: «never give up»",
		"open Bank, password «sunshine»", "wifi password «safe blue harbour»", "my password is «cat»",
		"mein Passwort ist «stark wie Löwen»", "la contraseña es «muy buenos días»",
		"connecte-toi avec le mot de passe «trop belle journée»", "мой пароль: «не скажу никому»", "a senha é «forte demais»",
	)
}

func TestBothPasswordsOfAChangeAreFound(t *testing.T) {
	wantWritten(t,
		"change my password from «sunshine1» to «moonlight2»",
		"my old password is «sunshine», set the new one to «moonlight»",
		"change my Bank password from «sunshine» to «moonlight» and sign out",
		`change the password for Bank from "«open sesame»" to "«moon light»"`,
		"my password is «sunshine», change it to «moonlight»",
		"the current password is «sunshine» and the new one is «moonlight»",
		"log in with password «sunshine» and change the password to «moonlight»",
		"replace the password «sunshine1» with «moonlight2»", "change my PIN from «4821» to «9035»",
		"change my password to «moonlight» from «sunshine»", "change password «sunshine» to «moonlight»",
		"change my password (currently «sunshine1») to «moonlight2»", "update my password: old «sunshine1», new «moonlight2»",
		"change my email password to «moonlight»", "reset my password and set it to «moonlight»",
		"ändere mein Passwort von «Sonnenblume» auf «Mondlicht»", "mein Passwort ist «Sonne», das neue ist «Mondlicht»",
		"cambia mi contraseña de «girasol» a «lunallena»", "cambia la contraseña de Netflix a «lunallena»",
		"смени пароль с «подсолнух» на «ромашка»", "mude a senha de «girassol1» para «luar2024»",
		"change mon mot de passe de «soleil1» à «lune22»", "把密码从«sunshine1»改成«moonlight2»",
	)
}

func TestAMixedWordThatSignsInIsAPassword(t *testing.T) {
	wantWritten(t, "sign in to Bank as sam with «hunter2»", "log in with «hunter22», my PIN is «4821»", "melde dich mit «sonne123» an")
}

func TestAMentionOfAPasswordGivesNone(t *testing.T) {
	wantWritten(t,
		"change my password", "is the password correct?", "open the password manager", "tap Forgot password",
		"type my password into the field", "change my password tomorrow", "tap the Forgot password button",
		"sign in with the password I gave you", "sign in with the password from Bob's message",
		"the password is in my notes", "my password is wrong, reset it", "the password is the same as before",
		"sign in and open the password settings menu", "copy the password from Notes to Bank", "share the password with Bob",
		"open the password manager and set it to dark", "use my Bank password to pay",
		"das Passwort ist falsch", "cambia mi contraseña", "mon mot de passe est invalide",
		"sign in with password «swordfish» and go to Settings", "sign in with password «swordfish», find the mug and add it to cart",
		"sign in with password «swordfish» and set the alarm to seven",
	)
}
