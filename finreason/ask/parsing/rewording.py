"""Shorthand and turns of speech, put into the words that the rest of the parser knows."""

import re

from finreason.core.periods import MONTH, MONTH_NAMES

BOTH_MATURITIES = "current_and_noncurrent"

_PEOPLE = (
    r"analysts?|managers?|investors?|bankers?|auditors?|officer|associate|student|accountant"
    r"|trader|lenders?|treasurer|controller|committee|team|desk|director|examiner|adviser|advisor"
    r"|consultant|journalist|specialist|strategist|researcher|underwriter|intern|colleague|fund"
)
_PAPERS = (
    r"memo|screen|model|deck|review|presentation|recap|dashboard|primer|scorecard|pack|analysis"
)
_MODIFIER = r"(?:(?!(?:the|an?|our|my|for|as|to|in|of|and|is|was)\b)[a-z&-]+ )"
_STOCK = r"(?:(?:(?!in |for |than |and )[\w'-]+ ){0,3}?(?:stock|shares))"
_SPENT = r"(?:spen[dt]|went|gone|go|put|poured)"
_LENGTH = r"(?:month|year|quarter|Q\d|YTD|half)"

_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in {
        # Who asks, and what for, names no figure.
        rf"\b(an?|the|our|my) {_MODIFIER}{{0,3}}(?:{_PEOPLE}|{_PAPERS})\b": r"\1 analyst",
        r"\b(?:the|our|my|a) CFO\b(?! (?:of|for|in|figure|number|/|-))": "the analyst",
        r"\b(?:earnings|income) (?=call|release|season|report\b)": "",
        rf"\b(?:using|from|given|off) (?:only )?(?:the|its) (?=[^.?]{{0,30}}{_LENGTH})"
        rf"[\w -]{{0,30}} and [\w -]{{0,30}}? (?:figures|results|numbers|columns|totals)\b": " ",
        r"\bI (?:just |only |simply )?mean\b": "meaning",
        rf"\b(?:in|from|per|see|use|using|check) (?:the|its) (?:cost of )?{_MODIFIER}{{1,3}}"
        r"(?:note|footnote|section|discussion|disclosure)s?\b(?! (?:payable|receivable))": " ",
        r",? which (?:it|they|the company) (?:calls?|labels?|terms?) [^,.?]*": "",
        r"\b(?:using|from|consult(?:ing)?|per|based on|see|use|go to|turn to) (?:the|its) "
        r"(?:[a-z-]+ ){0,4}?"
        r"(?:table|information|data|side|breakdown|schedule)(?: (?:of|in) (?:10-[KQ]"
        r"|[a-z -]){0,40}?)?"
        r"(?:, which [^,.]*)?(?=[,.]| and )": " ",
        r"\b(?:express|compute)(?= (?:it|its|the|your|this|that|as|in|an?|\S+'s|FY\w*"
        r"|\d+)\b)": "give",
        r"\bexpress(?= [^.?]{0,80} as an? (?:percent|share|proportion|fraction|multiple"
        r"|%))": "give",
        r"\b(?:negative|positive|with a minus sign) if [^,.]*": "signed",
        r"\b(?:go to|check|see|look (?:at|among)|rely on|(?<!used )(?<!flow )in|under) (?:the )?"
        r"(?:investing|financing) (?:activities|section)\b"
        r"|\b(?:among|under) (?:the )?(?:current (?:assets|liabilities)|operating expenses)": " ",
        r"\b(?:in|go to) (?:\S+ )?(?:investing|financing) cash flows\b"
        r"|\bgo to the [a-z ]{3,25} section\b": " ",
        r"\bas part of\b": "for",
        rf"\bthe (?:(?-i:[A-Z&]{{3,}}) |{_MODIFIER}){{1,3}}(?:breakdown|table|exhibit|tab|column"
        r"|page"
        r"|disclosures?|tracker|version)\b|\bMD&A\b": "the table",
        r"\bnet book value of\b|\bwithin equity\b": "",
        r"\bstrip(?:ping)? ([\w -]{3,30}) out of ([\w -]{3,30})": r"\2 minus \1",
        # Cash that was spent is not the balance.
        rf"\b(how much (?:more |less )?)cash\b(?=[^.?]{{0,50}}\b{_SPENT} )": r"\1",
        rf"\bcash (?=(?:that |actually )*{_SPENT} (?:on|out)\b)": "",
        r"\b(spen[dt]) in cash\b": r"\1",
        r"\b(?:went|spen[dt]|go) on treasury (?:stock|shares)": "went on buybacks",
        # Shorthand.
        r"\by/y\b|\by-o-y\b|\byear[- ](?:over|on)[- ]year\b": "yoy",
        r"\bq/q\b|\bq-o-q\b": "qoq",
        r"-?(?<![a-z])yr(s?)\b|(?<=\b\d)y\b": r" year\1",
        r"\bavg\b\.?": "average",
        r"\bchg\b|\u0394": " change in ",
        r"\b(?-i:NI)\b|\bnet inc\b\.?": "net income",
        r"\b(?-i:GP)\b": "gross profit",
        r"\b(?-i:OI)\b|\bop(?:er)?\.? inc\b\.?": "operating income",
        r"\bop(?:er)?\.? (?=income|earnings|profit|cash|margin|exp|loss)": "operating ",
        r"\brevs?\b": "revenue",
        r"\bdivs?\b|\bdivis?\b": "dividends",
        r"\bincl\b\.?": "including",
        r"\bops\b": "operations",
        r"\bmkt\b": "marketable",
        r"\bliabs?\b": "liabilities",
        r"\bequivs?\b": "equivalents",
        r"\bPP&E (?:purchases|additions|payments|spend)": "capex",
        r"\bexp\b": "expense",
        r"\bppne\b": "PP&E",
        r"\b(?-i:LT)\b": "long-term",
        r"\b(?-i:ST)\b": "short-term",
        r"\bunadjusted |\b(?:U\.?S\.? )?(?<!non-)(?<!non )GAAP ": "",
        r"% margin\b": "margin",
        r"\b(COGS|cost of goods sold|cost of sales) +margin\b": r"\1 as a percentage of revenue",
        r"\b(store|employee) count\b": r"\1s",
        # Periods.
        r"\b(19|20)(\d\d)(?= (?:per|each|apiece|units)\b)(?<!in ....)(?<!for ....)": r"\1\2.0",
        r"\bwithin (?:1|a) +year\b": "within one year",
        r"\b(?-i:YE) ?'?(?=\d\d)": "end of FY",
        r"\bso far(?: this year| in)?\b": "year to date",
        r"\b(?:first )?three quarters\b": "first nine months",
        r"\bfirst two quarters\b": "first six months",
        # British terms, and verbs that name a figure.
        r"\b(?:spen[dt]|spending|invest(?:ed)?) (?:on|in|buying) (?:new |its )?"
        r"(?:PP&E|property(?:,? plant,?)? (?:and|&) equipment|(?:tangible )?fixed assets)": "capex",
        r"\b(?:knock(?:ing)? off|tak(?:e|ing) (?:away|off|out)|net(?:ting)? off)\b": "subtract",
        r"\bhow many (?:dollars )?(more|fewer|less)(?: dollars)?\b": r"how much \1",
        r"\bbuy-backs?\b": "buybacks",
        r",? \(?net of (?:the )?cash (?:acquired|sold|divested|disposed of)\)?": "",
        r"\b(?:of )intangibles\b": "of intangible assets",
        r"\boutside (?:of )?the (?:United States|U\.?S\.?A?)(?![a-z])": "from International",
        r"\b(?:ahead of|overt(?:ake|ook))\b": "higher than",
        r"(?:'s)? contribution to\b": " as a percentage of",
        r"\bpercentage[- ]wise\b": "in percent",
        r"\b(earn|make) after tax\b": "earn",
        r"\bper cent\b": "percent",
        r"\breturn on (?:average|closing|ending|(?:year|period)[- ]end) ": "return on ",
        r"\btimes[- ]interest[- ]earned\b": "interest coverage",
        r"\binterest receivable(?: and similar income)?": "interest income",
        r"(?<=long[- ]term debt),? \(?(?:excluding|less|net of) (?:the |its )?current \w+\)?": "",
        r"\b(?:acquiring|buying|purchasing) (?:its|their) own (?:stock|shares)": "on buybacks",
        r"\b(?:weighted[- ])?average (?:number of )?(?:common )?shares(?: outstanding)?"
        r",? (?:on a )?(diluted|basic)(?: basis)?": r"\1 shares",
        r"\bcurrent (?:maturities|portion|instal+ments)\b(?! of)": (
            "current portion of long-term debt"
        ),
        r"\bgross debt\b": "total debt",
        r"\bclass A (?=common|stock|share|dil|basic|EPS)|\bo/s\b": "",
        r"(?:(?<=per share)|(?<=EPS)) (?:of|for) +(?:its )?common stock|(?<=per) (?:common"
        r"|ordinary)(?= share)": "",
        r"\b(?:payments? for|purchases? of|additions to) "
        r"(?:PP&E|property(?:,? plant,?)? (?:and|&) equipment)": "capex",
        r"\bmix of\b": "as a percentage of",
        r"\bone (?=minus|less)": "1 ",
        r"\bthe later (?:minus|less) the earlier\b": "the change",
        r"\bthe ([^,.]{4,16}) (?:amount|figure) minus the ([^,.]{4,16}) (?:amount|figure)": (
            r"the change from \2 to \1"
        ),
        r"\bconstant annual rate|\([\w ]+/[\w ]+\) ?\^ ?\(1 ?/ ?\w\)(?: ?[-\u2212] ?1)?": "CAGR",
        r"\bshops\b": "stores",
        r"\brate of tax\b": "tax rate",
        r"\bearn(?:ed)? per (diluted |basic )?share": r"have \1earnings per share",
        r"\bhow many cents (?:out )?of (?:each|every) (?:(\w+) dollar|dollar of (\w+))": (
            r"what share of \1\2"
        ),
        r"\bcash paid for (?=(?:share |stock )?(?:repurchases|buybacks))": "",
        r"\b(?:debt|borrowings)( [^.?]{3,30}?) (?:coming |fall(?:ing)? )?due within "
        r"(?:one year|twelve months)": r"short-term debt\1",
        r"\bhow many times\b([^.?]{0,30}) turn(?:ed)? over (?:its |their )?(\w+)": (
            r"what \2 turnover\1"
        ),
        r"\bleft (?:over )?(?:of|from) ([^.?]{3,50}) (?:after|once) ": r"\1 minus ",
        r"\band remove\b": "and subtract",
        r"\b(?:total )?(?:(?:share|stock)holders'? )?(?:equity|funds),? (?:including|with) "
        r"(?:the )?(?:minority|non-?controlling) interests?"
        r"|\btotal equity\b(?! attrib| of| excl)": "equity including noncontrolling interests",
        r"\b(share|slice|percent|percentage|portion) of ((?:\S+ ){0,3})(?<!net )(?<!retained )"
        r"(?:earnings|profits?) (?=went|was|did)": r"\1 of \2net income ",
        r"\bcash (?:pile|position|on hand)\b(?<!net cash position)": "cash",
        r"\b(?:for each|for every|per) dollar of\b": "divided by",
        r"\bhow many dollars of\b": "what",
        r"\bconsolidated net (?:income"
        r"|earnings)\b": "net income including noncontrolling interests",
        r"\b(?:subtract|deduct)(?:ing)? ((?:(?!month|quarter|week)[^,.\d]){3,60}?) from "
        r"(?!op)([^,.\d]{3,70}?)(?=[,.?]| (?:and|then|for|in|to) )": r"take \2 minus \1",
        r"\((?:new|current|end) ?[-\u2212] ?(old|prior|start)\) ?"
        r"[/\u00f7] ?\1": "a percentage change",
        r"(?<=\d\d) ?\+ ?(?=FY ?\d|20\d\d\b)": " and ",
        r"\blicence": "license",
        r"\bpremium income\b": "premiums",
        r"\binterest ((?:\S+ ){1,3})paid in cash": r"interest paid \1",
        r"\bsince the (?:fiscal |financial )?year (?:began|started)": "since year end",
        r"\bcorporation tax\b": "income tax",
        r"\bordinary (?=share|divid|stock)": "common ",
        r"\b(?:gross )?interest (?:payable(?: and similar charges)?|bill)\b"
        r"|\bgross interest expense\b": "interest expense",
        r"\b(?:net )?(?:profit|income|earnings|loss)(?: for the \w+)? attributable to "
        r"(?!non|minori|redeem|its non|the non)(?:the )?"
        r"(?:(?:common |equity )?(?:share|stock)(?:holder|owner)s(?: of)?|parent|company|group"
        r"|owners(?: of the parent)?|(?-i:[A-Z][\w&-]*(?: [A-Z][a-z][\w&-]*){0,2}))"
        r"(?:'s)?(?: (?:common )?(?:share|stock)(?:holder|owner)s)?": "net income ",
        rf"(?<!shares )\b(?:buy(?:ing)?|bought) back ((?:more|less) )?{_STOCK}": r"\1buybacks",
        rf"\brepurchas(?:e|ed|ing) ((?:more|less) )?{_STOCK}": r"\1buybacks",
        r"\bhow much (?:stock|of its own stock)\b(.{0,40})\b(?:buy back|bought back"
        r"|repurchased?)": (r"how much buybacks\1"),
        r"\bhow much (?:income )?tax\b([^.?]{0,50}\b(?:pay|paid|hand over))\b(?: in cash)?": (
            r"how much cash taxes\1"
        ),
        r"\bhand(?:ed)? over\b": "paid",
        r"\b(?:pay|paid) in (?:cash )?(?:income )?tax(?:es)?\b": "have cash taxes",
        r"\bhow much interest\b([^.?]{0,50}\b(?:pay|paid)) in cash": r"how much interest paid\1",
        r"\bhow much cash\b([^.?]{0,50}\b(?:generated?|produced?|bring in))"
        r"(?: from| by| through) (?:its )?(?:operations|operating activities)": (
            r"how much operating cash flow\1"
        ),
        r"\bhow much cash did (?:its |the )?(?:operations|operating activities)": (
            "how much operating cash flow did"
        ),
        r"\b(?:both )?(?:(?:current|short[- ]term) (?:and|plus|\+) (?:non-?current|long[- ]term)"
        r"|short- (?:and|plus) long-term)(?: portions? of)?": BOTH_MATURITIES,
    }.items()
]
_YEARS = re.compile(r"\b(FY ?|20)(\d\d)[-\u2013](\d\d)\b(?!-)")
_MONTHS = re.compile(rf"\b({MONTH})(?: ?[-\u2013] ?| to | through )({MONTH})\b(?! \d\d?\b)", re.I)


def reworded(question: str) -> str:
    for pattern, replacement in _REWRITES:
        question = pattern.sub(replacement, question)
    return " ".join(_MONTHS.sub(_months, _YEARS.sub(_years, question)).split())


def _years(match: re.Match[str]) -> str:
    """`2013-15` is a range, but `2022-23` is one year."""
    prefix, first, last = match.groups()
    is_range = 1 < int(last) - int(first) < 15
    return f"{prefix}{first} to {prefix}{last}" if is_range else match[0]


def _months(match: re.Match[str]) -> str:
    """`Jan-Mar` is the three months ended March."""
    names = [name[:3] for name in MONTH_NAMES]
    first, last = (names.index(name[:3].lower()) for name in match.groups())
    return f"{(last - first) % 12 + 1} months ended {match[2]}"
