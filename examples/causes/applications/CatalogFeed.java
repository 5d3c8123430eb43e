// Validates product titles and compresses the accepted ones into a feed. slow uses a pattern whose nested repeats
// backtrack on titles that end in a stray symbol; fixed uses one that can split a title in only one way.
import java.io.*;
import java.util.*;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;

public class CatalogFeed {
    static final String[] WORDS = {"walnut", "folding", "garden", "table", "copper", "kettle", "woollen", "blanket", "lamp"};
    static final Pattern WORD_RUNS = Pattern.compile("(\\w+ ?){1,12}");
    static final Pattern SPACED_WORDS = Pattern.compile("\\w+( \\w+){0,11} ?");
    static boolean slow;

    static boolean hasPlainTitle(String title) {
        return (slow ? WORD_RUNS : SPACED_WORDS).matcher(title).matches();
    }

    static String nextTitle(Random random) {
        StringJoiner title = new StringJoiner(" ");
        for (int i = 0; i < 4; i++) title.add(WORDS[random.nextInt(WORDS.length)]);
        return random.nextInt(1300) == 0 ? title + "!" : title.toString();
    }

    static void writeEntry(Writer feed, int id, String title, int cents) throws IOException {
        feed.write("<item id='" + id + "'><title>" + title + "</title><price>" + cents + "</price></item>\n");
    }

    public static void main(String[] args) throws IOException {
        slow = args[0].equals("slow");
        Random random = new Random(2);
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        int rejected = 0;
        try (Writer feed = new BufferedWriter(new OutputStreamWriter(new GZIPOutputStream(packed, 65536), "UTF-8"))) {
            for (int id = 0; id < 130_000; id++) {
                String title = nextTitle(random);
                if (hasPlainTitle(title)) writeEntry(feed, id, title, random.nextInt(50_000));
                else rejected++;
            }
        }
        System.out.println("checksum " + (packed.size() * 31L + rejected));
    }
}
