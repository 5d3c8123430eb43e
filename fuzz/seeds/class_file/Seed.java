class Seed {
    static int work(Object item) {
        if (item instanceof Comparable) return 1;
        switch (((CharSequence) item).length()) {
            case 0: return 2;
            case 9: return 3;
            default: return 4;
        }
    }
}
