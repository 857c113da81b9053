"""The words of the generated reports. Every company in them is invented."""

COMPANY_NAMES = (
    "Alderwick", "Brightmoor", "Calloway", "Dunmere", "Eastbrook", "Fenhollow", "Glenharrow",
    "Halvorn", "Ironvale", "Juniper Reach", "Kestrelton", "Larkmere", "Marrowgate", "Northquay",
    "Orlenby", "Pinecastle", "Quillon", "Redfallow", "Stonewick", "Thornbury", "Umberly",
    "Valemont", "Westharbor", "Yarrowfield",
)  # fmt: skip
COMPANY_KINDS = (
    "Energy", "Foods", "Freight", "Holdings", "Industries", "Materials", "Medical", "Networks",
    "Paper", "Systems",
)  # fmt: skip
INDEXES = ("Broad market index", "Peer group", "Industrials index", "Mid-cap index")
UNITS = ("million", "million", "thousand")

BREAKDOWNS = {
    "net sales": (
        "North America", "Europe", "Asia Pacific", "Latin America", "Middle East and Africa",
        "Canada", "Japan",
    ),
    "revenues": (
        "Subscriptions", "Licenses", "Professional services", "Hardware", "Maintenance",
        "Advertising", "Royalties",
    ),
    "operating expenses": (
        "Compensation and benefits", "Fuel", "Purchased services", "Depreciation",
        "Equipment rents", "Marketing", "Occupancy", "Research and development",
    ),
    "inventories": (
        "Raw materials", "Work in process", "Finished goods", "Supplies", "Spare parts",
    ),
    "property and equipment": (
        "Land", "Buildings", "Machinery", "Leasehold improvements", "Construction in progress",
        "Capitalized software",
    ),
    "debt": (
        "Senior notes", "Term loans", "Commercial paper", "Finance leases", "Convertible notes",
        "Revolving credit facility",
    ),
    "deferred tax assets": (
        "Loss carryforwards", "Employee benefits", "Accrued liabilities", "Tax credits",
        "Deferred revenue", "Warranty reserves",
    ),
    "plan assets": (
        "Equity securities", "Corporate bonds", "Government bonds", "Real estate", "Hedge funds",
        "Cash equivalents",
    ),
    "capital expenditures": (
        "Exploration", "Refining", "Pipelines", "Retail outlets", "Information technology",
        "Corporate facilities",
    ),
    "loans": (
        "Residential mortgages", "Credit cards", "Commercial real estate", "Auto loans",
        "Home equity", "Small business loans",
    ),
}  # fmt: skip

# What is rolled forward, what raises it, and what lowers it.
ROLL_FORWARDS = (
    (
        "unrecognized tax benefits",
        ("Additions for current positions", "Additions for prior positions"),
        ("Settlements", "Lapse of statutes of limitations"),
    ),
    ("goodwill", ("Acquisitions", "Currency translation"), ("Impairments", "Divestitures")),
    (
        "the warranty reserve",
        ("Accruals for new warranties", "Changes in estimates"),
        ("Claims paid", "Expirations"),
    ),
    (
        "the allowance for credit losses",
        ("Provisions", "Recoveries"),
        ("Charge-offs", "Loans sold"),
    ),
)
COMMITMENTS = (
    "minimum lease payments", "debt maturities", "purchase obligations", "benefit payments",
)  # fmt: skip
AWARDS = ("restricted stock units", "performance shares", "deferred shares")
PROSE_MEASURES = (
    "rent expense", "interest paid", "advertising expense", "amortization expense",
    "stock-based compensation", "pension contributions", "dividends paid", "capitalized interest",
    "restructuring charges", "income taxes paid", "share repurchases", "shipping costs",
)  # fmt: skip

# {low}, {high} and {rate} are numbers that no question needs.
FILLERS = (
    "See Note {low} to the consolidated financial statements for further information.",
    "At December 31, {year}, {company} had approximately {high} employees in {low} countries.",
    "The effective tax rate for {year} was {rate}%.",
    "We operate {high} locations, of which {low} opened during {year}.",
    "No customer accounted for more than {low}% of consolidated sales in {year}.",
    "The discount rate used to measure these obligations was {rate}%.",
    "There were {high} holders of record of our common stock on February {low}, {next_year}.",
    "These assets are amortized over periods of up to {low} years.",
    "Certain prior year amounts have been reclassified to conform to the current presentation.",
    "Management believes that cash from operations will be sufficient to meet these needs.",
    "Actual results could differ materially from these estimates.",
    "The change was primarily due to higher volumes, partly offset by lower prices.",
    "{company} was in compliance with all of its covenants throughout {year}.",
    "A hypothetical {low}% move in exchange rates would not have had a material effect.",
)
