// Projects the pension pots of a scheme's members and writes them as JSON with Jackson. The fault: it maps each
// member to a transfer object with Commons BeanUtils, which looks up and converts every property by reflection.
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SequenceWriter;
import java.io.OutputStream;
import java.util.Random;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.commons.beanutils.BeanUtils;

public class PensionForecasts {
    static final int MEMBERS = 650_000;
    static final String[] FUNDS = {"cautious", "balanced", "growth"};
    static boolean slow;

    public static class Person {
        private String reference, fund;
        private int age;
        private long salary, pot;

        public String getReference() { return reference; }
        public void setReference(String value) { reference = value; }
        public String getFund() { return fund; }
        public void setFund(String value) { fund = value; }
        public int getAge() { return age; }
        public void setAge(int value) { age = value; }
        public long getSalary() { return salary; }
        public void setSalary(long value) { salary = value; }
        public long getPot() { return pot; }
        public void setPot(long value) { pot = value; }
    }

    public static class Member extends Person {
        int savingPercent;
    }

    public static class Forecast extends Person {
        public long potAtRetirement;
    }

    static Member nextMember(Random random, int id) {
        Member member = new Member();
        member.setReference("PN" + id);
        member.setFund(FUNDS[random.nextInt(FUNDS.length)]);
        member.setAge(20 + random.nextInt(45));
        member.setSalary(18_000 + random.nextInt(70_000));
        member.setPot(random.nextInt(200_000));
        member.savingPercent = 3 + random.nextInt(10);
        return member;
    }

    static long project(Member member) {
        double growth = member.getFund().equals("growth") ? 1.015 : member.getFund().equals("balanced") ? 1.01 : 1.005;
        double pot = member.getPot(), salary = member.getSalary();
        for (int quarter = member.getAge() * 4; quarter < 67 * 4; quarter++) {
            pot = pot * growth + salary * member.savingPercent / 400;
            salary *= 1.005;
        }
        return Math.round(pot);
    }

    static Forecast toForecast(Member member) throws ReflectiveOperationException {
        Forecast forecast = new Forecast();
        if (slow) {
            BeanUtils.copyProperties(forecast, member);
        } else {
            forecast.setReference(member.getReference());
            forecast.setFund(member.getFund());
            forecast.setAge(member.getAge());
            forecast.setSalary(member.getSalary());
            forecast.setPot(member.getPot());
        }
        return forecast;
    }

    public static void main(String[] args) throws Exception {
        slow = args[0].equals("slow");
        System.setProperty("org.apache.commons.logging.Log", "org.apache.commons.logging.impl.NoOpLog");
        Random random = new Random(13);
        CRC32 crc = new CRC32();
        OutputStream file = new CheckedOutputStream(OutputStream.nullOutputStream(), crc);
        try (SequenceWriter out = new ObjectMapper().writer().writeValuesAsArray(file)) {
            for (int id = 0; id < MEMBERS; id++) {
                Member member = nextMember(random, id);
                Forecast forecast = toForecast(member);
                forecast.potAtRetirement = project(member);
                out.write(forecast);
            }
        }
        System.out.println("checksum " + crc.getValue());
    }
}
