// slow: looks for each visitor in a list. fixed: in a set.
def visits(int count) {
    (1..count).collect { "visitor-" + (it * 31L) % 40000 }
}

def countNew(visits, seen) {
    for (visitor in visits) {
        if (!seen.contains(visitor)) seen << visitor
    }
    seen.size()
}

println countNew(visits(60000), args[0] == "slow" ? [] : new HashSet())
