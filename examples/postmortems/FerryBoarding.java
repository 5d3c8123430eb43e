// Prints the sorted passenger lists of ferry sailings, with each name in plain capitals, by means of ICU4J. The
// fault: it builds a new Transliterator from its rules for every passenger.
import com.ibm.icu.text.CollationKey;
import com.ibm.icu.text.Collator;
import com.ibm.icu.text.Transliterator;
import com.ibm.icu.util.ULocale;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.zip.CRC32;

public class FerryBoarding {
    static final int SAILINGS = 4, SEATS = 600;
    static final String RULES = "\u00e4 > ae; \u00f6 > oe; \u00fc > ue; \u00e5 > aa; \u00f8 > oe; \u00df > ss;"
            + " \u00e6 > ae; \u0142 > l; '-' > ' '; :: NFD; :: [:Nonspacing Mark:] Remove; :: Upper;";
    static final String[] GIVEN = {"J\u00fcrgen", "S\u00f8ren", "Zo\u00eb", "Micha\u0142", "Anne-Marie", "Ren\u00e9"};
    static final String[] STEMS = {"M\u00fcl", "Sj\u00f6", "Kj\u00e6r", "Wei\u00df", "Dvo\u0159", "Lind", "H\u00e5k"};
    static final String[] ENDINGS = {"ler", "berg", "g\u00e5rd", "mann", "\u00e1k", "str\u00f6m", "sen", "ski"};

    record Booking(String family, String given, int cabin) {}

    record Line(CollationKey key, String text) {}

    private final Collator collator = Collator.getInstance(ULocale.GERMAN);
    private final Transliterator shared;

    FerryBoarding(boolean slow) {
        shared = slow ? null : Transliterator.createFromRules("Ticket", RULES, Transliterator.FORWARD);
    }

    static List<Booking> bookings(Random random) {
        List<Booking> bookings = new ArrayList<>();
        for (int seat = 0; seat < SEATS; seat++) {
            String family = STEMS[random.nextInt(STEMS.length)] + ENDINGS[random.nextInt(ENDINGS.length)];
            bookings.add(new Booking(family, GIVEN[random.nextInt(GIVEN.length)], 100 + random.nextInt(800)));
        }
        return bookings;
    }

    String ticketName(Booking booking) {
        Transliterator plain = shared != null ? shared
                : Transliterator.createFromRules("Ticket", RULES, Transliterator.FORWARD);
        return plain.transliterate(booking.family() + "/" + booking.given());
    }

    String passengerList(List<Booking> bookings) {
        List<Line> lines = new ArrayList<>();
        for (Booking booking : bookings) {
            CollationKey key = collator.getCollationKey(booking.family() + " " + booking.given());
            lines.add(new Line(key, ticketName(booking) + " deck " + booking.cabin() / 100 + " " + booking.cabin()));
        }
        lines.sort(Comparator.comparing(Line::key));
        StringBuilder list = new StringBuilder();
        for (Line line : lines) list.append(line.text()).append('\n');
        return list.toString();
    }

    public static void main(String[] args) {
        FerryBoarding desk = new FerryBoarding(args[0].equals("slow"));
        Random random = new Random(29);
        CRC32 crc = new CRC32();
        for (int sailing = 0; sailing < SAILINGS; sailing++) {
            crc.update(desk.passengerList(bookings(random)).getBytes(StandardCharsets.UTF_8));
        }
        System.out.println("checksum " + crc.getValue());
    }
}
