// Scores imported contacts against the ones on file. slow cleans each field with String.replaceAll, which compiles
// its pattern on every call; fixed compiles the pattern once.
import java.util.*;
import java.util.regex.Pattern;

public class ContactMerge {
    static final String TITLE = "^(?:mr|mrs|ms|miss|mx|dr|prof|professor|sir|dame|lord|lady|rev|fr|capt|col|maj|sgt|hon)\\.?\\s+";
    static final Pattern TITLE_PATTERN = Pattern.compile(TITLE);
    static final String[] FIRST = {"Dr. Amara", "Mr Jonas", "Priya", "Prof. Elena", "Tomasz", "Ms Keiko"};
    static final String[] LAST = {"Okafor", "Lindqvist", "Raman", "Castellanos", "Nowak", "Hayashi", "Brennan"};
    static boolean slow;

    static String normalise(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return slow ? lower.replaceAll(TITLE, "") : TITLE_PATTERN.matcher(lower).replaceAll("");
    }

    static int distance(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) row[j] = j;
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        Random random = new Random(1);
        String[] onFile = {"amara okafor", "elena nowak", "priya raman", "jonas brennan"};
        long checksum = 0;
        for (int i = 0; i < 950_000; i++) {
            String name = FIRST[random.nextInt(FIRST.length)] + " " + LAST[random.nextInt(LAST.length)];
            checksum += distance(normalise(name), onFile[i % onFile.length]);
        }
        System.out.println("checksum " + checksum);
    }
}
