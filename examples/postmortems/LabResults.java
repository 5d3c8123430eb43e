// Turns laboratory results into XML messages with JAXB. The fault: a new JAXBContext is built for every message.
// The twin keeps one context, which is thread-safe.
import java.io.*;
import java.util.*;
import javax.xml.bind.*;
import javax.xml.bind.annotation.*;

public class LabResults {
    static final int SAMPLES = 8_000, ASSAYS = 220;
    static JAXBContext shared;

    public static class Assay {
        @XmlAttribute public String code;
        @XmlElement public int value;
        @XmlElement public String flag;
    }

    @XmlRootElement public static class Sample {
        @XmlAttribute public String id;
        @XmlElement public List<Assay> assay = new ArrayList<>();
    }

    static Sample analyse(int number, Random random) {
        Sample sample = new Sample();
        sample.id = "S" + number;
        for (int n = 0; n < ASSAYS; n++) {
            Assay assay = new Assay();
            assay.code = "A" + n;
            assay.value = random.nextInt(1_000);
            assay.flag = assay.value > 950 ? "high" : "normal";
            sample.assay.add(assay);
        }
        return sample;
    }

    static String message(Sample sample, boolean slow) throws JAXBException {
        JAXBContext context = slow ? JAXBContext.newInstance(Sample.class) : shared;
        StringWriter out = new StringWriter();
        context.createMarshaller().marshal(sample, out);
        return out.toString();
    }

    public static void main(String[] args) throws Exception {
        boolean slow = args[0].equals("slow");
        if (!slow) shared = JAXBContext.newInstance(Sample.class);
        Random random = new Random(11);
        long checksum = 0;
        for (int n = 0; n < SAMPLES; n++) checksum = checksum * 31 + message(analyse(n, random), slow).hashCode();
        System.out.println("checksum " + checksum);
    }
}
