import java.util.regex.*;

/** slow: String.matches. fixed: a compiled pattern. near: that pattern on ten times as much. */
public class Addresses {
    static final String ADDRESS = "(?i)[a-z0-9._]+@[a-z0-9-]+\\.(com|org|net|edu|gov|info|io|dev|eu|de|fr|uk)";
    static final Pattern COMPILED = Pattern.compile(ADDRESS);

    static long valid(int count, boolean compiles) {
        long valid = 0;
        for (int i = 0; i < count; i++) {
            String text = "u" + i + "@mail.org";
            if (compiles ? text.matches(ADDRESS) : COMPILED.matcher(text).matches()) valid++;
        }
        return valid;
    }

    public static void main(String[] args) throws Exception {
        Job.run(args, step -> valid(1500, true), step -> valid(1500, false), step -> valid(15_000, false));
    }
}
