// Reads small XML orders and prices their packing. slow makes a new parser factory and parser for each order;
// fixed makes one parser and reuses it.
import java.io.StringReader;
import java.util.*;
import javax.xml.parsers.*;
import org.w3c.dom.*;
import org.xml.sax.InputSource;

public class OrderImport {
    static DocumentBuilder shared;

    static Document parse(String xml) throws Exception {
        DocumentBuilder parser = shared != null ? shared : DocumentBuilderFactory.newInstance().newDocumentBuilder();
        return parser.parse(new InputSource(new StringReader(xml)));
    }

    // The least that the boxes can cost for an order of the given volume.
    static int packingCost(int volume) {
        int[] sizes = {7, 19, 46, 110, 275}, prices = {30, 65, 140, 290, 660};
        int[] cost = new int[volume + 1];
        for (int v = 1; v <= volume; v++) {
            cost[v] = Integer.MAX_VALUE;
            for (int box = 0; box < sizes.length; box++) {
                cost[v] = Math.min(cost[v], prices[box] + cost[Math.max(0, v - sizes[box])]);
            }
        }
        return cost[volume];
    }

    public static void main(String[] args) throws Exception {
        if (!args[0].equals("slow")) shared = DocumentBuilderFactory.newInstance().newDocumentBuilder();
        Random random = new Random(13);
        long checksum = 0;
        for (int id = 0; id < 10_000; id++) {
            String xml = "<order id='" + id + "' quantity='" + (1 + random.nextInt(40)) + "' volume='190'/>";
            Element order = parse(xml).getDocumentElement();
            int volume = Integer.parseInt(order.getAttribute("quantity")) * Integer.parseInt(order.getAttribute("volume"));
            checksum += packingCost(volume);
        }
        System.out.println("checksum " + checksum);
    }
}
