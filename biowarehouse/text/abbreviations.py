"""Whether a full stop after an abbreviation or a single capital also ends its sentence."""

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


NEVER_LAST = _words("""Fig Figs fig figs FIG Tab Eq Eqs eq eqs Eqn Ref Refs ref refs vs Vs cf Cf viz eg ie Dr Drs Prof
    Mr Mrs St Mt approx Approx Suppl suppl Supp Vol vol pp Nos Nr Cat Acc Sect Ste Pvt Pty""")
"""Words after which a full stop never ends a sentence."""

# Ranks below and around the species, which a name or a designation follows.
_RANKS = _words("""ssp subsp Subsp var Var subvar cv Cv cvs pv Pv pvs bv Bv bvs sv Sv svs ser subser gv genosp str Str
    f fo sect subsect subg subgen fam subfam aff syn Syn emend corrig Cand""")
_SHORT_GENERA = _words("Ae Cx Ps Sal Salm Staph Strep Esch Lb Lc Sh")
SELDOM_LAST = (
    _RANKS
    | _SHORT_GENERA
    | _words("""al sp spp sps nov gen nom Inc Co Corp Ltd Jr etc ca Ca No no nos cat acc resp incl esp Univ Dept
    Inst Natl Chr chr Exp Sec v ver Ph Ms Biol Chem Biochem Sci Res Mol Proc Acad Eur Int Soc Bot Mycol""")
)
"""Words after which a full stop ends a sentence only if a typical opening word follows."""

_OPENERS = _words("""A After All Also Although Among An Another As At Based Because Both Briefly But By Consequently
    Data Despite During Each Finally First For From Further Furthermore Given Hence Here However If In Indeed
    Interestingly It Its Many Moreover Most No Note Of On One Only Other Our Overall Results Several Similarly
    Since Some Such That The Their Then There Therefore These They This Those Three Thus To Two Under Using We
    When Whereas While With""")
# These open sentences too, but may be part of a name, as in "Bacillus sp. Strain X1". A name goes on in capitals.
_COMMON_WORDS = _words("""About According Additional Altogether And Any Apart Bacteria Bars Before Besides Between Cell
    Cells Changes Colonies Compared Considering Control Controls Cultures Different Differences Due Eight Error Even
    Evidence Few Figure Five Following Four Future Gene Genes Growth Herein High How Increased Instead Isolates Like
    Likewise Loss Low Mean Meanwhile Mice More Multiple Mutants Neither Nevertheless Next Nine None Nonetheless Not Once
    Over Patients Plants Previous Prior Protein Proteins Rather Recent Regarding Samples Scale Second See Seven
    Significant Similar Six Spores Strains Studies Table Taken Ten Third Though Through Together Total Unlike Upon
    Values Various What Where Whether Within Without Yet""")
_COMMON_ENDING = re.compile(r"[A-Z][a-z]{3,}(?:[lts]ly|[te]ly|[st]ions?|ments?|sis|ity|ical|ated|ized|ified)").fullmatch

# Nouns that a letter completes: kinase A, vitamin D, group B, photosystem I.
_LABELLED = re.compile(
    r"""(?ix) \w{2,}ases? | [a-z]{4,}(?<!with)ins? | (?:\w*(?:group|type|class|family|unit|genome|chromosome))(?:e?s)?
    | (?: factor | complex | phase | stage | grade | panel | buffer | hepatitis | influenza | cytochrome | coenzyme
        | photosystem | figure | table | appendix | cluster | clade | lineage | region | site | domain | medium | model
        | compound | fraction | lane | sample | form | serovar | biovar | biotype | antigen | virus | degree ) s?"""
).fullmatch
# Words that a name tends to follow.
_BEFORE_NAME = _words("""a against and as at between both but by colleague de et ex for from in including is late like
    of on or professor sensu than thank thanks that the to unlike van versus via von was were when whereas while
    with""")
_BINOMIAL = re.compile(r"(?:[A-Z][a-z]+|\.) [a-z]{2,}(?:a|ae|i|is|um|us|ens|ans)").fullmatch
# A species epithet may be joined to a strain number, or capitalised by mistake. A serovar is always capitalised.
_EPITHET = re.compile(
    r"[a-z]{4}.*|Coli|Typhi|Paratyphi|Pylori|Jejuni|Aegypti|Cholerae|Difficile|Aureus|Cereus|Elegans|Albicans|Tuberculosis"
    r"|\w{2,}(?:murium|itidis|ensis|ilis|iae|eae|osa|iana|ica|iva|alis|genes|gens|ii)"
).fullmatch


def ends_sentence(before: list[str], after: list[str]) -> bool:
    """Whether a full stop after an abbreviation ends a sentence.

    `before` and `after` have the three words on each side of it, with empty strings beyond the text.
    The last word before it is one of `SELDOM_LAST`, or ends a dotted abbreviation such as U.S.
    """
    if after[1] == "." or (after[0] == "A" and before[-1] in _RANKS):
        return False
    if after[0] in _OPENERS:
        return True
    if before[:2] == ["U", "."]:  # The U.S. Department of Agriculture.
        return False
    return (after[1][:1].islower() or after[1] == ",") and (after[0] in _COMMON_WORDS or bool(_COMMON_ENDING(after[0])))


def letter_ends_sentence(before: list[str], after: list[str]) -> bool:
    """The same after a single capital. A label or a numeral can end a sentence; an initial or a short genus cannot."""
    earlier, previous, letter = before
    if ends_sentence(before, after):
        return True
    if after[1] == "." and not (len(after[0]) == 1 and after[2].islower() and after[2] not in _BEFORE_NAME):
        return False  # More initials, or an abbreviated name. But "B. subtilis" may open a sentence.
    if _EPITHET(after[0]) or (letter == "S" and previous.lower().startswith(("serovar", "serotype", "strain"))):
        return False
    is_in_series = previous in ("and", "or", "to") and bool(re.fullmatch("[A-Z]|[IVX]+", earlier))
    is_unit = previous[:1].isdigit() and letter in "CKMV"
    if _LABELLED(previous) or is_unit or is_in_series:
        return True
    # After any other noun or verb it is a label too, unless it is Salmonella's or an author's.
    is_content_word = previous.isalpha() and previous.islower() and previous not in _BEFORE_NAME
    is_author = letter == "L" or after[1] in ("et", ",", ")", "&") or bool(_BINOMIAL(f"{earlier} {previous}"))
    return is_content_word and letter != "S" and not is_author and after[0][:1].isupper()
