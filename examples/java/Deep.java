/** Computes for two seconds, 3,000 frames below `main`. */
public class Deep {
    public static void main(String[] args) throws Exception {
        descend(3000);
    }

    static void descend(int frames) throws Exception {
        if (frames > 0) descend(frames - 1);
        else Ending.main(new String[] {"return", "2"});
    }
}
