/**
 * A loop that only C2 vectorises. The argument changes nothing; flags plant the problem:
 *   -XX:TieredStopAtLevel=1                                      C2 is off
 *   -XX:CompileCommand=option,Checksum::blend,intx,MaxNodeLimit,50
 *     with -XX:CompileCommand=dontinline,Checksum::blend         C2 gives up on blend()
 *   -XX:CompileCommand=exclude,Checksum::reseed                  harmless: reseed() is cold
 */
public class Checksum {
    final int[] block = new int[2048], key = new int[2048];
    int rounds;

    public static void main(String[] args) { Bench.run(args, new Checksum()::round); }

    long round(long s) {
        if (rounds++ % 64 == 0) reseed((int) s);
        blend();
        return s + block[7];
    }

    void blend() {
        int[] block = this.block, key = this.key;
        for (int i = 0; i < block.length; i++) block[i] = (block[i] ^ key[i]) * 31 + 7;
    }

    void reseed(int seed) { key[rounds & 2047] = seed; }
}
