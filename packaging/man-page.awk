# Turns a program's --help into a man page. It reads PAGE, SECTION, VERSION and PREFIX from the
# environment. The help has lines of usage, a summary, items with their headings, and paragraphs.

function escape(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    gsub(/'/, "\\\\(aq", text)
    gsub(/~/, "\\\\(ti", text)
    gsub(/\^/, "\\\\(ha", text)
    return "\\&" text
}

# What stands in `quotes` is set in bold.
function prose(text) {
    text = escape(text)
    while (sub(/`/, "\\\\fB", text))
        sub(/`/, "\\\\fR", text)
    return text
}

# Commands and options are bold, and the CAPITALS that stand for values are italic.
function syntax(text,    out) {
    while (match(text, /(^|[][ =:|,.\/%])[A-Z]+/)) {
        if (substr(text, RSTART, 1) !~ /[A-Z]/) {
            RSTART++
            RLENGTH--
        }
        out = out "\\fB" escape(substr(text, 1, RSTART - 1)) "\\fI" substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
    }
    return out "\\fB" escape(text) "\\fR"
}

function add(part, line) {
    parts[part] = parts[part] line "\n"
}

function show(part) {
    if (part in parts)
        printf ".SH %s\n%s", part, parts[part]
}

BEGIN {
    page = ENVIRON["PAGE"]
    prefix = escape(ENVIRON["PREFIX"])
    items = page == "twinq" ? "COMMANDS" : "OPTIONS"
}

{ sub(/ +$/, "") }

sub(/^(Usage|  or): +/, "") {
    add("SYNOPSIS", (NR > 1 ? ".br\n" : "") syntax($0))
    next
}

!summary {
    summary = $0
    add("DESCRIPTION", prose(summary))
    sub(/\.( .*)?$/, "", summary)
    summary = tolower(substr(summary, 1, 1)) substr(summary, 2)
    next
}

!NF {
    is_in_item = is_in_paragraph = 0
    next
}

/^ [^ ].*:$/ {
    add(items, ".SS " escape(substr($0, 2, length($0) - 2)))
    has_headings = 1
    next
}

/^(  |      )-/ || (page == "twinq" && /^  [a-z]/) {
    if (has_headings && /^  -\?/)
        add(items, ".SS Help")
    sub(/^ +/, "")
    match($0, page == "twinq" ? " +" : "  +|$")
    tag = substr($0, 1, RSTART - 1)
    text = substr($0, RSTART + RLENGTH)
    add(items, (page == "twinq" ? ".TP 12\n" : ".TP\n") syntax(tag) "\n" prose(text))
    is_in_item = 1
    next
}

is_in_item && sub(/^ +/, "") {
    add(items, prose($0))
    next
}

{
    if (!is_in_paragraph)
        add("DESCRIPTION", ".PP")
    is_in_paragraph = 1
    add("DESCRIPTION", /^ / ? ".EX\n" escape($0) "\n.EE" : prose($0))
}

END {
    if (page == "twinq") {
        add("FILES", ".TP\n.I " prefix "/share/twinq/\nThe examples and ready studies. Commands find")
        add("FILES", "them from any folder, as\n.I examples/site.yaml\nor")
        add("FILES", ".IR experiments/studies/backfill.yaml .")
        add("SEE ALSO", "Each command has a page, such as\n.BR twinq\\-run (1).")
    } else {
        add("SEE ALSO", ".BR twinq (1).")
    }
    if (page !~ /^twinq/) {
        add("FILES", ".TP\n.I " prefix "/libexec/twinq/" page "\nThis command for twinq's server.")
        add("FILES", "Put its folder on your PATH.")
    }
    add("SEE ALSO", "The manual begins at\n.IR " prefix "/share/doc/twinq/README.md .")

    printf ".TH %s %s \"\" \"twinq %s\" \"twinq manual\"\n", toupper(page), ENVIRON["SECTION"],
           ENVIRON["VERSION"]
    printf ".nr HY 0\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", page, prose(summary)
    show("SYNOPSIS")
    show("DESCRIPTION")
    show(items)
    show("FILES")
    show("SEE ALSO")
}
