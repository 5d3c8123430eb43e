// Prepares a mailing with a signed copy for each recipient. slow keeps the opted-out addresses in a list;
// fixed keeps them in a hash set.
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

public class Newsletter {
    static List<String> recipients(List<String> subscribers, Collection<String> optedOut) {
        List<String> result = new ArrayList<>();
        for (String address : subscribers) {
            if (!optedOut.contains(address)) result.add(address);
        }
        return result;
    }

    static long sign(Mac mac, String address, byte[] body) {
        mac.update(body);
        return Arrays.hashCode(mac.doFinal(address.getBytes(StandardCharsets.UTF_8)));
    }

    public static void main(String[] args) throws Exception {
        Collection<String> optedOut = args[0].equals("slow") ? new ArrayList<>() : new HashSet<>();
        List<String> subscribers = new ArrayList<>();
        for (int i = 0; i < 70_000; i++) {
            subscribers.add("reader" + i + "@example.org");
            if (i % 14 == 0) optedOut.add("reader" + i + "@example.org");
        }
        Mac mac = Mac.getInstance("HmacSHA512");
        mac.init(new SecretKeySpec("spring edition".getBytes(StandardCharsets.UTF_8), "HmacSHA512"));
        byte[] body = "This month: new opening hours and a plant sale. ".repeat(90).getBytes(StandardCharsets.UTF_8);
        long checksum = 0;
        for (String address : recipients(subscribers, optedOut)) checksum += sign(mac, address, body);
        System.out.println("checksum " + checksum);
    }
}
