// Parses job adverts with jsoup and counts their search terms. The fault: it cleans every word with
// String.replaceAll and String.matches, which compile their regular expressions on each call.
import java.util.*;
import java.util.regex.Pattern;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;

public class VacancySearch {
    static final int ADVERTS = 9000;
    static final String MARKS = "[.,;:!?()\\[\\]\"']";
    static final String FILLER = "(?i)a|an|and|are|as|at|be|by|for|from|in|is|of|on|or|our|the|to|we|with|you|your";
    static final Pattern MARKS_PATTERN = Pattern.compile(MARKS), FILLER_PATTERN = Pattern.compile(FILLER);
    static final String[] WORDS = ("We are hiring a welder, nurse or (senior) accountant with experience in payroll"
            + " and logistics. You bring a licence for the forklift; our team offers pension, training and flexible"
            + " shifts! Apply to Leeds, Ghent or Porto: full-time contract from March.").split(" ");
    static boolean slow;

    static String advert(Random random, int id) {
        StringBuilder html = new StringBuilder("<html><body><nav><a href='/'>Jobs</a></nav><article><h1>Vacancy ");
        html.append(id % 500).append("</h1>");
        for (int section = 0; section < 8; section++) {
            html.append(section % 2 == 0 ? "<p class='text'>" : "<ul><li>");
            for (int w = 0; w < 22; w++) html.append(WORDS[random.nextInt(WORDS.length)]).append(' ');
            html.append(section % 2 == 0 ? "</p>" : "</li></ul>");
        }
        return html.append("</article><footer>Terms &amp; privacy</footer></body></html>").toString();
    }

    static String term(String word) {
        String bare = slow ? word.replaceAll(MARKS, "") : MARKS_PATTERN.matcher(word).replaceAll("");
        boolean filler = slow ? bare.matches(FILLER) : FILLER_PATTERN.matcher(bare).matches();
        return filler || bare.isEmpty() ? null : bare.toLowerCase(Locale.ROOT);
    }

    static void count(String text, int weight, Map<String, Integer> terms) {
        for (String word : text.split(" ")) {
            String term = term(word);
            if (term != null) terms.merge(term, weight, Integer::sum);
        }
    }

    static void index(String html, Map<String, Integer> terms) {
        Document page = Jsoup.parse(html);
        for (Element block : page.getElementsByTag("article").first().children()) {
            count(block.text(), block.normalName().equals("h1") ? 5 : 1, terms);
        }
    }

    public static void main(String[] args) {
        slow = args[0].equals("slow");
        Random random = new Random(21);
        Map<String, Integer> terms = new HashMap<>();
        for (int id = 0; id < ADVERTS; id++) index(advert(random, id), terms);
        System.out.println("checksum " + terms.size() + " " + new TreeMap<>(terms).toString().hashCode());
    }
}
