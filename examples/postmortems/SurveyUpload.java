// Packs sonar soundings into one Netty buffer and compresses it with the JDK. The fault: the buffer's capacity is
// raised by exactly one ping at a time, so everything so far is allocated and copied again.
import io.netty.buffer.*;
import java.io.*;
import java.util.*;
import java.util.zip.*;

public class SurveyUpload {
    static final int PINGS = 2_300, BEAMS = 4_096;

    static short[] sound(int ping, SplittableRandom random) {
        short[] depths = new short[BEAMS];
        for (int beam = 0; beam < BEAMS; beam++) {
            double angle = (beam - BEAMS / 2.0) / BEAMS;
            double bed = 900 + 80 * Math.sin(ping / 300.0) + 30 * Math.cos(beam / 50.0);
            depths[beam] = (short) (bed / Math.cos(angle) + random.nextInt(4));
        }
        return depths;
    }

    static void add(ByteBuf survey, int ping, short[] depths, boolean slow) {
        int size = 4 + 2 * depths.length;
        if (survey.writableBytes() < size) {
            survey.capacity(slow ? survey.writerIndex() + size : 2 * (survey.writerIndex() + size));
        }
        survey.writeInt(ping);
        for (short depth : depths) survey.writeShort(depth);
    }

    static long send(ByteBuf survey) throws IOException {
        CheckedOutputStream link = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32());
        try (OutputStream out = new GZIPOutputStream(link, 65_536)) {
            survey.readBytes(out, survey.readableBytes());
        }
        return link.getChecksum().getValue();
    }

    public static void main(String[] args) throws Exception {
        boolean slow = args[0].equals("slow");
        SplittableRandom random = new SplittableRandom(15);
        ByteBuf survey = Unpooled.buffer();
        try {
            for (int ping = 0; ping < PINGS; ping++) {
                add(survey, ping, sound(ping, random), slow);
            }
            System.out.println("checksum " + send(survey));
        } finally {
            survey.release();
        }
    }
}
