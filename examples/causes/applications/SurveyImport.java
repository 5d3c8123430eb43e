// Tallies survey answers, some numeric and some free text. slow tells them apart by catching NumberFormatException;
// fixed looks at the characters first.
import java.util.*;

public class SurveyImport {
    static final String[] ANSWERS = {"7", "10", "n/a", "4", "Friendly staff but a long wait at the till", "9",
        "Parking was hard to find on a Saturday", "Good range and fair prices", "8", "Would come again"};
    static final Map<String, Integer> words = new TreeMap<>();
    static boolean slow;

    static int rating(String answer) {
        if (!slow) {
            if (answer.isEmpty() || answer.length() > 9) return -1;
            for (int i = 0; i < answer.length(); i++) if (!Character.isDigit(answer.charAt(i))) return -1;
            return Integer.parseInt(answer);
        }
        try {
            return Integer.parseInt(answer);
        } catch (NumberFormatException notANumber) {
            return -1;
        }
    }

    static void countWords(String comment) {
        StringTokenizer tokens = new StringTokenizer(comment.toLowerCase(Locale.ROOT));
        while (tokens.hasMoreTokens()) words.merge(tokens.nextToken(), 1, Integer::sum);
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        Random random = new Random(11);
        long total = 0;
        for (int i = 0; i < 4_000_000; i++) {
            String answer = ANSWERS[random.nextInt(ANSWERS.length)];
            int rating = rating(answer);
            if (rating >= 0) total += rating;
            else countWords(answer);
        }
        System.out.println("checksum " + (total + words.hashCode()));
    }
}
