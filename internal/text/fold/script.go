package fold

import "unicode"

// Unspaced reports whether r's script is written without spaces between words.
func Unspaced(r rune) bool {
	const firstThai, longVowel = 0xe00, 'ー' // the mark is in no script, since both kinds of kana use it
	return r >= firstThai && (r == longVowel ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// MayEndWord reports whether a word may end at r though a letter follows. That is so in
// [Unspaced] scripts, and in Korean, which has spaces but joins particles to their nouns.
func MayEndWord(r rune) bool {
	const firstHangul = 0x1100
	return Unspaced(r) || r >= firstHangul && unicode.Is(unicode.Hangul, r)
}
