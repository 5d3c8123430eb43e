import java.util.regex.*;

/** slow: a repeat of repeats fails on a title. fixed: a flat pattern. near: nested repeats that match at once. */
public class Titles {
    static final Pattern NESTED = Pattern.compile("(?:\\w+\\s?){1,20}"), FLAT = Pattern.compile("\\w[\\w\\s]*");

    static long plain(Pattern pattern, String title, int count) {
        long plain = 0;
        for (int i = 0; i < count; i++) if (pattern.matcher(title).matches()) plain++;
        return plain;
    }

    public static void main(String[] args) throws Exception {
        String title = "Quarterly figures!";
        Job.run(args, step -> plain(NESTED, title, 2), step -> plain(FLAT, title, 2),
            step -> plain(NESTED, "Figures of the last quarter", 8000));
    }
}
