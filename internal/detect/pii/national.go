package pii

import "weir/internal/detect"

// nationalIDs are named as in Presidio. A checksum alone passes one number in ten, so each needs a cue or a layout
// of its own. An abbreviation that means other things too is a hint, which leaves the checksum to decide.
func nationalIDs() []*recogniser {
	return []*recogniser{{
		name: "cn_id", typ: "CN_ID", cues: "身份证, 身份号码, sfz",
		shape: `[1-8]\d{14}(\d\d[\dX])?`, brief: `\d{4,19}X?`, alone: chineseIDAlone,
		hits: []string{
			"身份证«330106198709214521»请核实", "«11010519491231002X»", "«330106 19870921 4521»", "«330106870921452»",
			"身份证后四位«4521»", "身份证号«990106198799214521»",
		},
		misses: []string{"订单号330106198709214522", "990106198709214521", "330106198713214521", "my id number is 12345"},
	}, {
		name: "us_itin", typ: "US_ITIN", cues: "itin",
		shape: `9\d\d(5\d|6[0-5]|7\d|8[0-8]|9[0-24-9])\d{4}`, layouts: []string{"999-99-9999"},
		hits: []string{"itin «912-70-1234»", "«912-70-1234»"}, misses: []string{"order number 912-70-1234"},
	}, {
		name: "us_ssn", typ: "US_SSN", cues: "ssn, social security, my social, of social, 社会安全号",
		shape: `\d{9}`, brief: `\d{4,11}`, checksum: ssnIssued, layouts: []string{"999-99-9999", "999 99 9999", "999.99.9999"},
		hits:   []string{"My SSN is «536-41-7728»", "«536-41-7728»", "last four of my ssn are «7728»", "ssn «536417728»"},
		misses: []string{"536417728", "000-41-7728", "part number 536-41-7728"},
	}, {
		name: "us_npi", typ: "US_NPI", cues: "national provider identifier", hints: "npi",
		shape: `[12]\d{9}`, checksum: npiSum,
		hits: []string{"npi «1234567893»"}, misses: []string{"1234567893", "npi 1234567894"},
	}, {
		name: "us_mbi", typ: "US_MBI", cues: "mbi, medicare beneficiary identifier",
		shape: `[1-9][A-Z][A-Z0-9]\d[A-Z][A-Z0-9]\d[A-Z]{2}\d\d`, layouts: []string{"9AA9-AA9-AA99"},
		hits: []string{"mbi «1EG4-TE5-MK73»", "«1EG4-TE5-MK73»"}, misses: []string{"order number 1EG4-TE5-MK73"},
	}, {
		name: "medical_license", typ: "MEDICAL_LICENSE", cues: "medical license", hints: "dea",
		shape: `[A-Z][A-Z9]\d{7}`, checksum: deaSum,
		hits: []string{"dea «AB1234563»"}, misses: []string{"AB1234563", "dea AB1234564"},
	}, {
		name: "ca_sin", typ: "CA_SIN", cues: "social insurance", hints: "sin",
		shape: `\d{9}`, checksum: luhn,
		hits: []string{"sin «130 692 544»"}, misses: []string{"130 692 544", "sin 130 692 545"},
	}, {
		name: "br_cpf", typ: "BR_CPF", cues: "cpf",
		shape: `\d{11}`, checksum: cpfSum, layouts: []string{"999.999.999-99"},
		hits: []string{"cpf «529.982.247-25»", "«529.982.247-25»"}, misses: []string{"529.982.247-26"},
	}, {
		name: "uk_nhs", typ: "UK_NHS", cues: "nhs number, nhs no", hints: "nhs",
		shape: `\d{10}`, checksum: nhsSum,
		hits: []string{"nhs «943 476 5919»"}, misses: []string{"943 476 5919", "nhs 943 476 5918"},
	}, {
		name: "uk_nino", typ: "UK_NINO", cues: "national insurance, nino, ni number",
		shape: `[A-CEGHJ-TW-Z]{2}\d{6}[A-D]`, layouts: []string{"AA 99 99 99 A", "AA999999A"},
		hits:   []string{"national insurance «AB 12 34 56 C»", "«AB 12 34 56 C»"},
		misses: []string{"order number AB 12 34 56 C"},
	}, {
		name: "au_abn", typ: "AU_ABN", cues: "australian business number", hints: "abn",
		shape: `\d{11}`, checksum: abnSum, layouts: []string{"99 999 999 999"},
		hits: []string{"abn «51 824 753 556»", "«51 824 753 556»"}, misses: []string{"abn 51 824 753 557"},
	}, {
		name: "au_acn", typ: "AU_ACN", cues: "australian company number", hints: "acn",
		shape: `\d{9}`, checksum: acnSum,
		hits: []string{"acn «004 085 616»"}, misses: []string{"004 085 616", "acn 004 085 617"},
	}, {
		name: "au_tfn", typ: "AU_TFN", cues: "tax file number", hints: "tfn",
		shape: `\d{9}`, checksum: tfnSum,
		hits: []string{"tfn «123 456 782»"}, misses: []string{"123 456 782", "tfn 123 456 783"},
	}, {
		name: "au_medicare", typ: "AU_MEDICARE", cues: "medicare card", hints: "medicare",
		shape: `[2-6]\d{9,10}`, checksum: medicareSum, layouts: []string{"9999 99999 9"},
		hits: []string{"medicare «2123 45670 1»", "«2123 45670 1»"}, misses: []string{"medicare 2123 45671 1"},
	}, {
		name: "de_tax_id", typ: "DE_TAX_ID", cues: "steuer id, steueridentifikationsnummer, tax id", hints: "idnr",
		shape: `[1-9]\d{10}`, checksum: mod11and10,
		hits: []string{"idnr «86095742719»"}, misses: []string{"86095742719", "idnr 86095742718"},
	}, {
		name: "de_vat_id", typ: "DE_VAT_ID", cues: "ust idnr, vat id", hints: "vat",
		shape: `DE\d{9}`, checksum: germanVATSum, layouts: []string{"AA999999999"},
		hits: []string{"vat «DE136695976»", "«DE136695976»"}, misses: []string{"vat DE136695977"},
	}, {
		name: "de_id_card", typ: "DE_ID_CARD", cues: "personalausweis, ausweisnummer", hints: "ausweis",
		shape: `[LMNPRTVWXY][A-Z0-9]{7}\d`, checksum: icaoSum,
		hits: []string{"ausweis «L01X00T44»"}, misses: []string{"L01X00T44", "ausweis L01X00T45"},
	}, {
		name: "de_passport", typ: "DE_PASSPORT", cues: "reisepassnummer, passnummer", hints: "reisepass",
		shape: `[CFGHJK][A-Z0-9]{7}\d`, checksum: icaoSum,
		hits: []string{"reisepass «C01X00T41»"}, misses: []string{"C01X00T41", "reisepass C01X00T42"},
	}, {
		name: "de_health_insurance", typ: "DE_HEALTH_INSURANCE", cues: "krankenversichertennummer, versichertennummer", hints: "kvnr",
		shape: `[A-Z]\d{9}`, checksum: kvnrSum,
		hits: []string{"kvnr «A123456780»"}, misses: []string{"A123456780", "kvnr A123456781"},
	}, {
		name: "de_social_security", typ: "DE_SOCIAL_SECURITY", cues: "rentenversicherungsnummer, sozialversicherungsnummer", hints: "rvnr",
		shape: `\d{8}[A-Z]\d{3}`, checksum: rvnrSum, layouts: []string{"99999999A999", "99 999999 A 999"},
		hits: []string{"rvnr «15070649C103»", "«15070649C103»"}, misses: []string{"rvnr 15070649C104"},
	}, {
		name: "de_lanr", typ: "DE_LANR", cues: "arztnummer", hints: "lanr",
		shape: `\d{9}`, checksum: lanrSum,
		hits: []string{"lanr «123456601»"}, misses: []string{"123456601", "lanr 123456701"},
	}, {
		name: "es_nif", typ: "ES_NIF", cues: "documento nacional de identidad", hints: "dni, nif",
		shape: `\d{7,8}[A-Z]`, checksum: spanishSum, layouts: []string{"99999999A", "99999999-A"},
		hits: []string{"dni «12345678Z»", "«12345678Z»"}, misses: []string{"dni 12345678A"},
	}, {
		name: "es_nie", typ: "ES_NIE", cues: "identidad de extranjero", hints: "nie",
		shape: `[XYZ]\d{7}[A-Z]`, checksum: spanishSum, layouts: []string{"A9999999A", "A-9999999-A"},
		hits: []string{"nie «X1234567L»", "«X1234567L»"}, misses: []string{"nie X1234567A"},
	}, {
		name: "fi_personal_identity_code", typ: "FI_PERSONAL_IDENTITY_CODE", cues: "henkilötunnus, personal identity code", hints: "hetu",
		shape: `\d{6}[A-FU-Y]?\d{3}[0-9A-Y]`, checksum: hetuSum, layouts: []string{"999999-999A", "999999A999A", "999999A9999"},
		hits: []string{"hetu «131052-308T»", "«131052-308T»"}, misses: []string{"hetu 131052-308U"},
	}, {
		name: "it_fiscal_code", typ: "IT_FISCAL_CODE", cues: "codice fiscale, fiscal code",
		shape: `[A-Z]{6}[0-9L-V]{2}[A-T][0-9L-V]{2}[A-Z][0-9L-V]{3}[A-Z]`, checksum: fiscalCodeSum, layouts: []string{"AAAAAA99A99A999A"},
		hits:   []string{"codice fiscale «RSSMRA85T10A562S»", "«RSSMRA85T10A562S»"},
		misses: []string{"RSSMRA85T10A562T"},
	}, {
		name: "it_vat_code", typ: "IT_VAT_CODE", cues: "partita iva", hints: "piva, vat",
		shape: `\d{11}`, checksum: luhn,
		hits: []string{"piva «00743110157»"}, misses: []string{"00743110157", "piva 00743110158"},
	}, {
		name: "pl_pesel", typ: "PL_PESEL", cues: "numer pesel", hints: "pesel",
		shape: `\d{11}`, checksum: peselSum,
		hits: []string{"pesel «44051401359»"}, misses: []string{"44051401359", "pesel 44051401358"},
	}, {
		name: "se_personnummer", typ: "SE_PERSONNUMMER", cues: "personnummer",
		shape: `(19|20)?\d\d[01]\d[0-36-9]\d{5}`, checksum: swedishSum, layouts: []string{"999999-9999", "99999999-9999"},
		hits: []string{"personnummer «811218-9876»", "«811218-9876»"}, misses: []string{"811218-9877"},
	}, {
		name: "se_organisationsnummer", typ: "SE_ORGANISATIONSNUMMER", cues: "organisationsnummer", hints: "orgnr",
		shape: `\d\d[2-9]\d{7}`, checksum: luhn,
		hits: []string{"orgnr «556036-0793»"}, misses: []string{"556036-0793", "orgnr 556036-0794"},
	}, {
		name: "tr_national_id", typ: "TR_NATIONAL_ID", cues: "tc kimlik, kimlik no", hints: "tckn",
		shape: `[1-9]\d{10}`, checksum: turkishSum,
		hits: []string{"tckn «10000000146»"}, misses: []string{"10000000146", "tckn 10000000147"},
	}, {
		name: "in_aadhaar", typ: "IN_AADHAAR", cues: "aadhaar, aadhar",
		shape: `[2-9]\d{11}`, checksum: verhoeff, layouts: []string{"9999 9999 9999"},
		hits: []string{"aadhaar «2341 2341 2346»", "«2341 2341 2346»"}, misses: []string{"2341 2341 2347"},
	}, {
		name: "in_pan", typ: "IN_PAN", cues: "pan card, permanent account number", hints: "pan",
		shape: `[A-Z]{3}[ABCFGHJLPT][A-Z]\d{4}[A-Z]`, layouts: []string{"AAAAA9999A"},
		hits: []string{"pan «ABCPE1234F»", "«ABCPE1234F»"}, misses: []string{"order number ABCPE1234F"},
	}, {
		name: "in_gstin", typ: "IN_GSTIN", cues: "gstin",
		shape: `\d\d[A-Z]{5}\d{4}[A-Z][A-Z0-9]Z[A-Z0-9]`, checksum: gstinSum, layouts: []string{"99AAAAA9999A9AA", "99AAAAA9999A9A9"},
		hits: []string{"gstin «27AAPFU0939F1ZV»", "«27AAPFU0939F1ZV»"}, misses: []string{"27AAPFU0939F1ZW"},
	}, {
		name: "in_voter", typ: "IN_VOTER", cues: "voter id, epic number",
		shape: `[A-Z]{3}\d{7}`,
		hits:  []string{"voter id «ABC1234567»"}, misses: []string{"ABC1234567"},
	}, {
		name: "kr_rrn", typ: "KR_RRN", cues: "resident registration number, 주민등록번호", hints: "rrn",
		shape: `\d\d[01]\d[0-3]\d[1-4]\d{6}`, checksum: rrnSum, layouts: []string{"999999-9999999"},
		hits: []string{"rrn «900101-1234568»", "«900101-1234568»"}, misses: []string{"rrn 900101-1234567"},
	}, {
		name: "kr_frn", typ: "KR_FRN", cues: "foreigner registration number, 외국인등록번호", hints: "frn",
		shape: `\d\d[01]\d[0-3]\d[5-8]\d{6}`, checksum: frnSum, layouts: []string{"999999-9999999"},
		hits: []string{"frn «900101-5234561»", "«900101-5234561»"}, misses: []string{"frn 900101-5234562"},
	}, {
		name: "kr_brn", typ: "KR_BRN", cues: "business registration number, 사업자등록번호", hints: "brn",
		shape: `\d{10}`, checksum: brnSum, layouts: []string{"999-99-99999"},
		hits: []string{"brn «220-81-62517»", "«220-81-62517»"}, misses: []string{"brn 220-81-62518"},
	}, {
		name: "ph_tin", typ: "PH_TIN", cues: "bir tin", hints: "tin",
		shape: `\d{9}(\d{3})?`, checksum: philippineTINSum,
		hits: []string{"tin «123-456-782»"}, misses: []string{"123-456-782", "tin 123-456-783"},
	}, {
		name: "ph_umid", typ: "PH_UMID", cues: "umid",
		shape: `\d{12}`,
		hits:  []string{"umid «0111-2345678-9»"}, misses: []string{"0111-2345678-9"},
	}, {
		name: "sg_nric_fin", typ: "SG_NRIC_FIN", cues: "nric, fin number",
		shape: `[STFGM]\d{7}[A-Z]`, checksum: nricSum, layouts: []string{"A9999999A"},
		hits: []string{"nric «S1234567D»", "«S1234567D»"}, misses: []string{"S1234567E"},
	}, {
		name: "sg_uen", typ: "SG_UEN", cues: "unique entity number", hints: "uen",
		shape: `\d{8,9}[A-Z]|[RST]\d\d[A-Z]{2}\d{4}[A-Z]`, checksum: uenSum,
		hits: []string{"uen «197200078R»"}, misses: []string{"197200078R", "uen 197200078A"},
	}, {
		name: "th_tnin", typ: "TH_TNIN", cues: "thai id, thai national id", hints: "tnin",
		shape: `[1-9]\d{12}`, checksum: thaiSum, layouts: []string{"9-9999-99999-99-9", "9 9999 99999 99 9"},
		hits:   []string{"tnin «1-1017-00203-45-0»", "«1-1017-00203-45-0»"},
		misses: []string{"tnin 1-1017-00203-45-1"},
	}, {
		name: "tw_id", typ: "TW_ID", cues: "身分证, 身分证字号, 身份证字号",
		shape: `[A-Z][1289]\d{8}`, checksum: taiwanSum, layouts: []string{"A999999999"},
		hits: []string{"身分证 «A123456789»", "«A123456789»"}, misses: []string{"A123456788"},
	}, {
		name: "ng_nin", typ: "NG_NIN", cues: "national identification number", hints: "nin",
		shape: `\d{11}`, checksum: verhoeff,
		hits: []string{"nin «12345678902»"}, misses: []string{"12345678902", "nin 12345678903"},
	}, {
		name: "za_id_number", typ: "ZA_ID_NUMBER", cues: "south african id, sa id", hints: "rsa id",
		shape: `\d\d[01]\d[0-3]\d{5}[012][89]\d`, checksum: luhn,
		hits: []string{"rsa id «8001015009087»"}, misses: []string{"8001015009087", "rsa id 8001015009088"},
	}}
}

// bracketedID reads the identity card of Hong Kong or Macau, with its check character in brackets: K482716(3).
func (s *scan) bracketedID(i int) int {
	at, length := i, 7
	if t := &s.tokens[i]; t.Kind == detect.Word && t.Length <= 2 {
		at, length = i+1, 6
	}
	if t := s.at(at); t.Kind != detect.Number || int(t.Length) != length || !s.isMark(at+1, "(") || !s.isMark(at+3, ")") {
		return 0
	}
	check := s.at(at + 2)
	if check.Length != 1 || check.Kind != detect.Number && check.First != 'a' || s.continuesWord(i) ||
		s.cue.is(protects) && s.cue.tight && s.cue.strength > faint || at == i && !s.cue.is(names) {
		return 0
	}
	because := s.cue.phraseIf(at == i)
	s.cue = cue{}
	return s.emitTokens(s.byName["national_id"], scoreCued, because, i, at+4)
}

// readServiceID reads the number of a Chinese officer's or soldier's card: 军字第4820193号.
func readServiceID(s *scan, i int) (start, end int) {
	if s.at(i).Kind != detect.Han || s.at(i+1).First != '字' || s.at(i+2).First != '第' || s.at(i+3).Kind != detect.Number {
		return 0, 0
	}
	if s.at(i+4).First == '号' {
		return s.start(i), s.end(i + 4)
	}
	return s.start(i), s.end(i + 3)
}
