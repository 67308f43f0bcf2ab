<!-- A column of smoke under a sun and an even sky. scenes/smoke/make_grids.py writes its grid. -->
<scene version="3.0.0">
    <default name="rfilter" value="tent"/>
    <default name="sampler" value="independent"/>
    <default name="resx" value="1280"/>
    <default name="resy" value="720"/>

    <!-- In a grid, volpath gives NaN wherever the multijitter sampler rounds a number up to 1. -->
    <integrator type="volpathmis">
        <integer name="max_depth" value="64"/>
    </integrator>
    <sensor type="perspective">
        <float name="fov" value="36"/>
        <transform name="to_world"><lookat origin="0 1.3 9" target="0 1.4 0" up="0 1 0"/></transform>
        <sampler type="$sampler"/>
        <film type="hdrfilm">
            <integer name="width" value="$resx"/>
            <integer name="height" value="$resy"/>
            <rfilter type="$rfilter"/>
        </film>
    </sensor>

    <emitter type="constant"><rgb name="radiance" value="0.2 0.28 0.44"/></emitter>
    <emitter type="directional">
        <vector name="direction" value="0.8 -0.45 -0.3"/>
        <rgb name="irradiance" value="4 3.7 3.4"/>
    </emitter>

    <shape type="cube">
        <transform name="to_world"><scale value="1 1.5 1"/><translate y="1.5"/></transform>
        <bsdf type="null"/>
        <medium type="heterogeneous" name="interior">
            <volume type="gridvolume" name="sigma_t">
                <string name="filename" value="../../../scenes/smoke/density.vol"/>
                <transform name="to_world"><scale value="2 3 2"/><translate value="-1 0 -1"/></transform>
            </volume>
            <float name="scale" value="22"/>
            <float name="albedo" value="0.85"/>
            <phase type="hg"><float name="g" value="0.3"/></phase>
        </medium>
    </shape>
    <shape type="disk">
        <transform name="to_world"><scale value="50"/><rotate x="1" angle="-90"/><translate y="-0.002"/></transform>
        <bsdf type="diffuse"><rgb name="reflectance" value="0.25 0.23 0.2"/></bsdf>
    </shape>
</scene>
