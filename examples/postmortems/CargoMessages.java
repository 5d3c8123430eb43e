// Splits EDI cargo messages into segments and totals the declared weights.
// The fault: the parser copies the rest of the text after every segment.
import java.util.*;
import org.apache.commons.lang3.StringUtils;

public class CargoMessages {
    static boolean slow;
    static String interchange(int voyage) {
        Random random = new Random(voyage);
        StringBuilder text = new StringBuilder();
        for (int n = 0; n < 3_000; n++) {
            text.append("EQD+CN+MSKU").append(StringUtils.leftPad("" + random.nextInt(9_999_999), 7, '0'));
            text.append("'MEA+WT+").append(2_000 + random.nextInt(28_000)).append("'");
        }
        return text.toString();
    }

    static List<String> segments(String text) {
        if (!slow) return Arrays.asList(StringUtils.split(text, '\''));
        List<String> segments = new ArrayList<>();
        while (!text.isEmpty()) {
            segments.add(StringUtils.substringBefore(text, "'"));
            text = StringUtils.substringAfter(text, "'");
        }
        return segments;
    }

    static long weight(List<String> segments) {
        long kilos = 0;
        for (String segment : segments) {
            String[] fields = StringUtils.split(segment, '+');
            if (fields[0].equals("MEA")) kilos += Long.parseLong(fields[2]);
        }
        return kilos;
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        long sum = 0;
        for (int voyage = 0; voyage < 130; voyage++) {
            sum = sum * 31 + weight(segments(interchange(voyage)));
        }
        System.out.println("checksum " + sum);
    }
}
