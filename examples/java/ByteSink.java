/**
 * planted: put() does one store, but its error message takes it past 325 bytes, so every byte costs a call.
 * fixed: the message is built in a method of its own.
 * rare: as fixed, and put() is called once in 4096 bytes; that it is not inlined costs nothing.
 */
public class ByteSink {
    final byte[] bytes = new byte[8192];
    int position, limit = bytes.length, mark, flushes, frames, retries, dropped, channel, window, credit;
    long written, deadline, sequence, acknowledged;
    String name = "sink", peer = "peer", codec = "raw", state = "open";

    public static void main(String[] args) {
        ByteSink sink = new ByteSink();
        if (Bench.planted(args)) Bench.run(args, sink::encode);
        else if (args[0].equals("rare")) Bench.run(args, sink::encodeWithHeader);
        else Bench.run(args, sink::encodeLean);
    }

    long encode(long s) {
        position = 0;
        for (int i = 0; i < 4096; i++) put(i);
        return s + position;
    }

    long encodeLean(long s) {
        position = 0;
        for (int i = 0; i < 4096; i++) putLean(i);
        return s + position;
    }

    long encodeWithHeader(long s) {
        position = 0;
        put((int) s);
        for (int i = 0; i < 4096; i++) putLean(i);
        return s + position;
    }

    void put(int value) {
        if (position >= limit) {
            throw new IllegalStateException(new StringBuilder(name).append(" is full: position=").append(position)
                .append(" limit=").append(limit).append(" mark=").append(mark).append(" flushes=").append(flushes)
                .append(" frames=").append(frames).append(" retries=").append(retries)
                .append(" dropped=").append(dropped).append(" channel=").append(channel)
                .append(" window=").append(window).append(" credit=").append(credit)
                .append(" written=").append(written).append(" deadline=").append(deadline)
                .append(" sequence=").append(sequence).append(" acknowledged=").append(acknowledged)
                .append(" peer=").append(peer).append(" codec=").append(codec).append(" state=").append(state)
                .append(" capacity=").append(bytes.length).append(" free=").append(limit - position)
                .append(" unacknowledged=").append(sequence - acknowledged)
                .append(" sinceMark=").append(position - mark).append(" spare=").append(window - credit)
                .append(" thread=").append(Thread.currentThread().getName())
                .append(" value=").append(value).toString());
        }
        bytes[position++] = (byte) value;
    }

    void putLean(int value) {
        if (position >= limit) throw full();
        bytes[position++] = (byte) value;
    }

    IllegalStateException full() { return new IllegalStateException(name + " is full: position=" + position); }
}
